#include "data/http.h"

#include <cstdlib>

#include "data/files.h"

namespace quintet {

HttpRequest NewHttpRequest(const std::string& url) {
  HttpRequest request(curl_easy_init(), &curl_easy_cleanup);
  curl_easy_setopt(request.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(request.get(), CURLOPT_NOSIGNAL, 1L);
  // In a package, the path built into libcurl leads nowhere.
  const Path packaged =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() /
      "../libraries/cacert.pem";
  if (Exists(packaged))
    curl_easy_setopt(request.get(), CURLOPT_CAINFO, packaged.c_str());
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* bundle = std::getenv(variable);
        bundle != nullptr && *bundle != '\0')
      curl_easy_setopt(request.get(), CURLOPT_CAINFO, bundle);
  }
  return request;
}

}  // namespace quintet
