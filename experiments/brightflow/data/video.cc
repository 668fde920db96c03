#include "experiments/brightflow/data/video.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "lib/cli/subprocess.h"

namespace quintet::brightflow {

bool IsVideoFile(const Path& path) {
  constexpr std::string_view kExtensions[] = {
      ".avi", ".gif", ".m4v", ".mkv", ".mov",  ".mp4", ".mpeg",
      ".mpg", ".mts", ".ogv", ".ts",  ".webm", ".wmv", ".y4m"};
  return !path.filename().string().starts_with('.') &&
         std::ranges::count(kExtensions, Extension(path)) > 0;
}

absl::Status ExtractFrames(const Path& video, int shorter_side,
                           const Path& folder) {
  RETURN_IF_ERROR(MakeFolders(folder));
  const std::string scale =
      shorter_side == 0
          ? "null"
          : absl::Substitute("scale='iw*min(1,$0/min(iw,ih))':-1:flags=area",
                             shorter_side);
  // Only files: a playlist with a video's name may not reach the network. No
  // frame is repeated to even out the rate, and a damaged one is an error.
  Subprocess ffmpeg(
      {"ffmpeg",
       "-nostdin",
       "-loglevel",
       "error",
       "-xerror",
       "-protocol_whitelist",
       "file",
       "-i",
       "file:" + std::filesystem::absolute(video).string(),
       "-map",
       "0:v:0",
       "-vf",
       scale,
       "-fps_mode",
       "passthrough",
       "-pix_fmt",
       "rgb24",
       "-compression_level",
       "1",
       "-start_number",
       "0",
       "-y",
       "file:" +
           absl::StrReplaceAll(std::filesystem::absolute(folder).string(),
                               {{"%", "%%"}}) +
           "/%06d.png"});
  const std::optional<int> code = ffmpeg.Wait();
  if (code == 0) return absl::OkStatus();
  if (code == 127) {
    return BadInput(video.string(),
                    ": reading a video needs ffmpeg 5.1 or later on the PATH. "
                    "In a checkout, this adds it: "
                    "export PATH=\"$PATH:$(tools/environment video)/bin\"");
  }
  return BadInput(video.string(), ": ffmpeg cannot read it: ",
                  absl::StripAsciiWhitespace(ffmpeg.Output().substr(0, 1000)));
}

}  // namespace quintet::brightflow
