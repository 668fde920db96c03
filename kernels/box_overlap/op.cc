#include "kernels/box_overlap/op.h"

#include <ATen/ATen.h>

#include "kernels/box_overlap/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {

at::Tensor BoxOverlap(const at::Tensor& covered, const at::Tensor& covering) {
  TORCH_CHECK(covered.size(-1) == 7 && covering.size(-1) == 7 &&
                  covered.device() == covering.device(),
              "BoxOverlap: expected boxes of [..., 7] on one device, got ",
              covered.sizes(), " and ", covering.sizes());
  QUINTET_PROFILE_OP("BoxOverlap");
  std::vector<at::Tensor> boxes =
      at::broadcast_tensors({covered.detach(), covering.detach()});
  std::vector<int64_t> shape = boxes[0].movedim(-1, 0).sizes().vec();
  shape[0] = 2;
  for (at::Tensor& box : boxes)
    box = box.movedim(-1, 0).reshape({7, box.numel() / 7});
  if (UseReference())
    return BoxOverlapReference(boxes[0], boxes[1]).view(shape);
  for (at::Tensor& box : boxes) box = DenseFloats(box);
  at::Tensor shares = at::empty(shape, boxes[0].options());
  if (shares.numel() == 0) return shares;
  KernelsFor(shares, kCpuBoxOverlapKernels)
      .run({boxes[0].size(1), DataOrNull(boxes[0]), DataOrNull(boxes[1]),
            DataOrNull(shares)},
           StreamOf(shares));
  return shares;
}

}  // namespace quintet::kernels
