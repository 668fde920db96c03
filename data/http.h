#ifndef QUINTET_DATA_HTTP_H_
#define QUINTET_DATA_HTTP_H_

#include <curl/curl.h>

#include <memory>
#include <string>

namespace quintet {

using HttpRequest = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;

// A libcurl handle that any thread may use. It trusts the certificates in
// $CURL_CA_BUNDLE or $SSL_CERT_FILE, or else those that came with libcurl.
HttpRequest NewHttpRequest(const std::string& url);

}  // namespace quintet

#endif  // QUINTET_DATA_HTTP_H_
