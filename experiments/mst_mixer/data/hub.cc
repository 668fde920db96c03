#include "experiments/mst_mixer/data/hub.h"

#include <sys/file.h>

#include <cstdlib>
#include <memory>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "data/generated.h"
#include "data/http.h"
#include "experiments/mst_mixer/text/regex.h"
#include "lib/loggers/console.h"

namespace quintet::mst_mixer {
namespace {

struct Transfer {
  static size_t Write(char* bytes, size_t /*size*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.written = transfer.file.Write({bytes, count});
    return transfer.written.ok() ? count : 0;
  }

  // A status line on a terminal, and elsewhere a line for each quarter.
  static int Report(void* self, curl_off_t total, curl_off_t done,
                    curl_off_t /*to_send*/, curl_off_t /*sent*/) {
    auto& transfer = *static_cast<Transfer*>(self);
    if (total < 10'000'000) return 0;
    const int64_t step = (ConsoleIsTerminal() ? 100 : 4) * done / total;
    if (std::exchange(transfer.step, step) == step) return 0;
    const std::string line = absl::StrFormat(
        "  %3d%% of %d MB", 100 * done / total, total / 1000000);
    if (ConsoleIsTerminal()) {
      SetStatusLine(line);
    } else {
      LOG(INFO) << line;
    }
    return 0;
  }

  OutputFile& file;
  absl::Status written;
  int64_t step = 0;
};

absl::Status Download(const std::string& url, OutputFile& file) {
  const HttpRequest owner = NewHttpRequest(url);
  CURL* curl = owner.get();
  Transfer transfer = {file};
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http,file");
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                   url.starts_with("https") ? "https" : "https,http");
  for (const CURLoption option :
       {CURLOPT_FOLLOWLOCATION, CURLOPT_FAILONERROR, CURLOPT_LOW_SPEED_LIMIT})
    curl_easy_setopt(curl, option, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 30L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 120L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Transfer::Write);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &Transfer::Report);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  const CURLcode result = curl_easy_perform(curl);
  SetStatusLine("");
  RETURN_IF_ERROR(transfer.written);
  if (result == CURLE_OK) return absl::OkStatus();
  long code = 0;  // NOLINT(google-runtime-int): libcurl's type.
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
  if (code == 404 || result == CURLE_FILE_COULDNT_READ_FILE)
    return absl::NotFoundError(url);
  const std::string message = absl::StrCat(
      "cannot download ", url, ": ",
      code >= 400 ? absl::StrCat("HTTP ", code) : curl_easy_strerror(result),
      ". Check the name, or give a folder with its files");
  return code / 100 == 4 ? BadInput(message) : absl::UnavailableError(message);
}

bool IsHubName(const std::string& model) {
  return Regex(R"([A-Za-z\d][\w.-]*/[A-Za-z\d][\w.-]*)")
             .MatchPrefix(model)
             .length == model.size();
}

}  // namespace

absl::StatusOr<Path> ModelFile(const std::string& model,
                               const std::vector<std::string>& names) {
  Path folder = model;
  const bool local = IsFolder(folder);
  if (!local) {
    if (!IsHubName(model)) {
      return BadInput(
          "expected a folder or a name like facebook/bart-large, "
          "found '",
          model, "'");
    }
    ASSIGN_OR_RETURN(const Path cache, CacheFolder());
    folder = cache / "hub" / model;
  }
  for (const std::string& name : names) {
    if (Exists(folder / name)) return folder / name;
  }
  if (!local) {
    // One rank downloads while the others wait.
    RETURN_IF_ERROR(MakeFolders(folder));
    ASSIGN_OR_RETURN(
        const OutputFile lock,
        OutputFile::Open(folder / ".lock", OutputFile::Mode::kAppend));
    flock(lock.descriptor(), LOCK_EX);
    const char* endpoint = std::getenv("HF_ENDPOINT");
    for (const std::string& name : names) {
      if (Exists(folder / name)) return folder / name;
      LOG(INFO) << "Downloading " << model << "/" << name << " into "
                << folder.string();
      const std::string url = absl::StrCat(
          endpoint && *endpoint != '\0' ? endpoint : "https://huggingface.co",
          "/", model, "/resolve/main/", name);
      const absl::Status status =
          ReplaceFile(folder / name, Durability::kDurable,
                      [&](OutputFile& file) { return Download(url, file); });
      if (absl::IsNotFound(status)) continue;
      RETURN_IF_ERROR(status);
      return folder / name;
    }
  }
  return BadInput(local ? "the folder " : "the model ", model, " has no ",
                  absl::StrJoin(names, " or "));
}

}  // namespace quintet::mst_mixer
