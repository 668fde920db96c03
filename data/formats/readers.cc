#include "data/testing/readers.h"

#include <torch/torch.h>
#include <turbojpeg.h>
#include <zlib.h>

#include "data/formats/csv.h"
#include "data/formats/flow.h"
#include "data/formats/geometry.h"
#include "data/formats/idx.h"
#include "data/formats/image.h"
#include "data/formats/json.h"
#include "data/formats/npy.h"
#include "data/formats/npz.h"
#include "data/formats/png.h"
#include "data/formats/safetensors.h"
#include "data/formats/text_rows.h"
#include "data/formats/torch_file.h"

namespace quintet {
namespace {

std::string Describe(const at::Tensor& tensor) {
  if (tensor.numel() == 0) return ShapeText(tensor.sizes());
  int64_t last = 0;
  for (int64_t axis = 0; axis < tensor.dim(); ++axis)
    last += (tensor.size(axis) - 1) * tensor.stride(axis);
  // Unlike LibTorch's own reads, this is seen by AddressSanitizer.
  const std::string_view bytes(static_cast<const char*>(tensor.data_ptr()),
                               (last + 1) * tensor.element_size());
  return absl::StrCat(
      ShapeText(tensor.sizes()),
      bytes.substr(bytes.size() - std::min<size_t>(bytes.size(), 256)));
}
std::string Describe(const NamedTensors& tensors) {
  std::string text;
  for (const auto& [name, tensor] : tensors) text += name + Describe(tensor);
  return text;
}
std::string Describe(const TorchFile& file) { return Describe(file.tensors); }
std::string Describe(const Safetensors& file) { return Describe(file.tensors); }
std::string Describe(const Geometry& shape) {
  return Describe(shape.points) + absl::StrJoin(shape.triangles, " ");
}
std::string Describe(const nlohmann::json& json) { return JsonText(json); }
std::string Describe(const CsvTable& table) {
  std::string text = absl::StrJoin(table.header, "|");
  for (const CsvTable::Row& row : table.rows)
    text += absl::StrJoin(row.cells, "|");
  return text;
}

template <class Parser>
auto Described(Parser parse) {
  return [parse](std::string_view bytes) -> Reading {
    ASSIGN_OR_RETURN(const auto result, parse(bytes));
    return Describe(result);
  };
}

Reading ReadNumberRows(std::string_view bytes) {
  std::string text;
  RETURN_IF_ERROR(ParseRows(bytes, [&](const TextRow& row) {
    ASSIGN_OR_RETURN(const std::vector<double> numbers,
                     row.Numbers(0, row.size()));
    absl::StrAppend(&text, absl::StrJoin(numbers, " "), row.Rest(0));
    return absl::OkStatus();
  }));
  return text;
}

std::string Jpeg(const at::Tensor& image) {
  const std::unique_ptr<void, void (*)(tjhandle)> encoder(
      tj3Init(TJINIT_COMPRESS), &tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, 80);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_420);
  unsigned char* data = nullptr;
  size_t size = 0;
  tj3Compress8(encoder.get(), image.data_ptr<uint8_t>(),
               static_cast<int>(image.size(1)), 0,
               static_cast<int>(image.size(0)), TJPF_RGB, &data, &size);
  const std::unique_ptr<unsigned char, void (*)(void*)> owner(data, &tj3Free);
  return {data, data + size};
}

std::string Deflated(std::string_view bytes) {
  std::string packed(compressBound(bytes.size()) + 32, '\0');
  z_stream stream = {
      .next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data())),
      .avail_in = static_cast<uInt>(bytes.size()),
      .next_out = reinterpret_cast<Bytef*>(packed.data()),
      .avail_out = static_cast<uInt>(packed.size())};
  constexpr int kGzipWindow = 31;
  deflateInit2(&stream, 1, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

std::vector<Reader> Readers() {
  using enum Reader::Kind;
  const auto file = [](const char* name) {
    return SampleFile(Path("data/formats/testdata") / name);
  };
  const at::Tensor image =
      at::arange(9 * 11 * 3).view({9, 11, 3}).to(at::kByte);
  const at::Tensor flow = at::arange(24.0).view({2, 3, 4});
  const std::string idx("\0\0\10\1\0\0\0\2ab", 10);
  const auto npz = [](std::string_view bytes) {
    return ParseNpz(bytes, {"plain", "angles", "nothing"});
  };
  return {
      {"torch zip", kBinary, file("zip.pt"), Described(ParseTorchFile)},
      {"torch zip, protocol 4", kBinary, file("zip_protocol4.pt"),
       Described(ParseTorchFile)},
      {"torch legacy", kBinary, file("legacy.pt"), Described(ParseTorchFile)},
      {"safetensors", kBinary, file("two.safetensors"),
       Described(ParseSafetensors)},
      {"npy", kBinary, file("big_endian_column_major.npy"),
       Described(ParseNpy)},
      {"npz", kBinary, file("objects.npz"), Described(npz)},
      {"idx", kBinary, idx, Described(ParseIdx)},
      {"idx.gz", kBinary, Deflated(idx), Described(ParseIdx)},
      {"png", kBinary, EncodePng(image), Described(ParseImage)},
      {"jpeg", kBinary, Jpeg(image), Described(ParseImage)},
      {"ppm", kBinary, "P6 # a\n1 1\n65535\nabcdef", Described(ParseImage)},
      {"flo", kBinary, EncodeFlo(flow), Described(ParseFlow)},
      {"flow png", kBinary, EncodeKittiFlow(flow), Described(ParseFlow)},
      {"binary ply", kBinary, EncodePly(flow.view({8, 3})),
       Described(ParsePly)},
      {"ply", kText,
       "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty "
       "float y\nproperty float z\n"
       "element face 1\nproperty list uchar int vertex_indices\nend_header\n1 "
       "2 3\n3 0 0 0\n",
       Described(ParsePly)},
      {"obj", kText, "v 0 0 0\nv 1 0 1\nf 1/1 2 -1\n", Described(ParseObj)},
      {"xyz", kText, "x,y\n1, 2\n3,4\n", Described(ParseXyz)},
      {"csv", kText, "a,b\n1,\"x,\"\"y\"\"\"\n2,z\n", Described(ParseCsv)},
      {"json", kText, "{\"a\": [1, \"é\"],\n\"b\": null}\n",
       Described(ParseJson)},
      {"rows", kText, "# x y\n1 2.5\n-3\t4e2\n", ReadNumberRows}};
}

}  // namespace quintet
