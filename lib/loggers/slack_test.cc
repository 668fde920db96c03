#include "lib/loggers/slack.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mutex>
#include <thread>

#include "absl/time/clock.h"
#include "lib/testing/runs.h"

namespace quintet {
namespace {

using testing::HasSubstr;
using testing::Not;

// Gives these answers in turn, then 200. An empty one is no answer at all.
class LocalWebhook {
 public:
  struct Request {
    absl::Time time;
    std::string text;
  };

  explicit LocalWebhook(std::vector<std::string> answers)
      : answers_(std::move(answers)),
        listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address = {.sin_family = AF_INET,
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_EQ(bind(listener_, generic, size) | listen(listener_, 8) |
                  getsockname(listener_, generic, &size),
              0);
    url_ = absl::StrCat("http://127.0.0.1:", ntohs(address.sin_port),
                        "/services/SECRET");
    setenv("no_proxy", "127.0.0.1", 1);
    thread_ = std::thread(&LocalWebhook::Serve, this);
  }
  ~LocalWebhook() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }
  std::vector<Request> requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

 private:
  void Serve() {
    std::vector<int> connections;
    for (size_t turn = 0;
         connections.emplace_back(accept(listener_, nullptr, nullptr)) >= 0;
         ++turn) {
      std::string request;
      for (char byte = 0; !request.ends_with("false}") &&
                          read(connections.back(), &byte, 1) == 1;)
        request += byte;
      if (!request.ends_with("false}")) continue;
      {
        const std::scoped_lock lock(mutex_);
        requests_.push_back({absl::Now(), Json::parse(request.substr(
                                              request.find('{')))["text"]});
      }
      const std::string answer =
          turn < answers_.size() ? answers_[turn] : "200 OK";
      const std::string reply =
          "HTTP/1.1 " + answer + "\r\nContent-Length: 0\r\n\r\n";
      if (!answer.empty())
        send(connections.back(), reply.data(), reply.size(), MSG_NOSIGNAL);
    }
    for (const int connection : connections) close(connection);
  }

  std::vector<std::string> answers_;
  int listener_;
  std::string url_;
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

class SlackTest : public testing::Test {
 protected:
  std::unique_ptr<Logger> Start(const LocalWebhook& webhook) const {
    std::unique_ptr<Logger> slack = NewSlackLogger(
        run_, webhook.url(),
        {absl::Milliseconds(10), absl::Seconds(1), absl::Seconds(20)});
    EXPECT_EQ(slack->Begin(), absl::OkStatus());
    return slack;
  }

  const RunDescription run_ = {.folder = "runs/<!channel> & co",
                               .experiment = "toy"};
};

TEST_F(SlackTest, RetriesAfter429And500AndNoAnswer) {
  LocalWebhook webhook({"429 Slow down\r\nRetry-After: 1", "500 Oops", ""});
  const std::unique_ptr<Logger> slack = Start(webhook);
  ASSERT_TRUE(Eventually([&] { return !webhook.requests().empty(); }));
  ASSERT_OK(slack->End({.summary = "finished"}));
  const std::vector<LocalWebhook::Request> requests = webhook.requests();
  ASSERT_EQ(requests.size(), 5);
  EXPECT_GE(requests[1].time - requests[0].time, absl::Milliseconds(990));
  EXPECT_EQ(requests[3].text, "toy &lt;!channel&gt; &amp; co: started");
  EXPECT_THAT(requests[4].text, testing::EndsWith("finished"));
}

TEST_F(SlackTest, APermanentErrorIsReportedAndNotRetried) {
  LocalWebhook webhook({"404 Gone"});
  const std::unique_ptr<Logger> slack = Start(webhook);
  ASSERT_TRUE(Eventually([&] { return !webhook.requests().empty(); }));
  EXPECT_EQ(slack->End({}).message(), "the webhook answered 404");
  EXPECT_EQ(webhook.requests().size(), 2);
}

TEST_F(SlackTest, ARunPostsAndKeepsTheAddressOutOfItsFiles) {
  for (const bool answers : {true, false}) {
    LocalWebhook webhook(std::vector<std::string>(answers ? 0 : 9));
    const Path run = NewFolder();
    const Finished finished =
        Execute({"lib/testing/toy/train", "--out=" + run.string()},
                {absl::StrCat(kSlackWebhookVariable, "=", webhook.url())});
    EXPECT_THAT(finished, Exits(0, answers ? "Done at step 20"
                                           : "logging to Slack failed"));
    EXPECT_THAT(finished.output, Not(HasSubstr("SECRET")));
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(run)) {
      if (entry.is_regular_file())
        EXPECT_THAT(Bytes(entry.path()), Not(HasSubstr("SECRET")))
            << entry.path();
    }
    std::string posted;
    for (const LocalWebhook::Request& request : webhook.requests())
      posted += request.text;
    if (answers)
      EXPECT_THAT(
          posted,
          testing::ContainsRegex(
              "started.*validation at step 20: loss=.*finished at step 20"));
  }
}

}  // namespace
}  // namespace quintet
