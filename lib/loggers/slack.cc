#include "lib/loggers/slack.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "data/http.h"

namespace quintet {
namespace {

constexpr size_t kMostQueued = 20;  // Older messages give way to newer ones.
constexpr int kAttempts = 4;

struct Reply {
  bool Succeeded() const { return code == 200; }
  bool Final() const { return code != 0 && code != 429 && code < 500; }

  int64_t code = 0;  // 0 without an answer.
  absl::Duration retry_after;
  std::string problem;  // Never holds the address.
};

Reply Post(const std::string& webhook, const std::string& text,
           absl::Duration timeout, std::atomic<bool>& abandoned) {
  // These three are all that Slack reads as markup for links and mentions.
  const std::string escaped =
      absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  const std::string body = JsonText(Json{{"text", escaped}, {"mrkdwn", false}});
  const HttpRequest owner = NewHttpRequest(webhook);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"),
      &curl_slist_free_all);
  CURL* curl = owner.get();
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
                   absl::ToInt64Milliseconds(timeout));

  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT,
                   1L);  // Does not wait for a stuck name lookup.
  const curl_write_callback discard = [](char*, size_t size, size_t count,
                                         void*) { return size * count; };
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
  const curl_xferinfo_callback give_up = [](void* flag, curl_off_t, curl_off_t,
                                            curl_off_t, curl_off_t) {
    return *static_cast<std::atomic<bool>*>(flag) ? 1 : 0;
  };
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, give_up);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &abandoned);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

  if (const CURLcode result = curl_easy_perform(curl); result != CURLE_OK)
    return {.problem = curl_easy_strerror(result)};
  Reply reply;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.code);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = absl::Seconds(seconds);
  reply.problem = absl::StrCat("the webhook answered ", reply.code);
  return reply;
}

class SlackLogger : public Logger {
 public:
  SlackLogger(const RunDescription& run, std::string webhook,
              const SlackTiming& timing)
      : title_(
            absl::StrCat(run.experiment, " ", run.folder.filename().string())),
        webhook_(std::move(webhook)),
        timing_(timing),
        thread_(&SlackLogger::Work, this) {}

  ~SlackLogger() override {
    {
      const std::scoped_lock lock(mutex_);
      abandoned_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  absl::Status Begin() override { return Send("started"); }

  absl::Status Log(const LogRow& row) override {
    if (row.split == "train") return absl::OkStatus();
    std::string text = absl::StrCat("validation at step ", row.step, ":");
    for (const auto& [name, value] : row.metrics)
      absl::StrAppendFormat(&text, " %s=%.5g", name, value);
    return Send(text);
  }

  absl::Status End(const RunEnd& end) override {
    Send(end.summary).IgnoreError();
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, absl::ToChronoMilliseconds(timing_.at_end),
                           [&] { return queue_.empty() && !posting_; })) {
      return absl::UnavailableError(
          "the last message was not delivered in time");
    }
    return failure_;
  }

 private:
  // Returns the failure of an earlier message, if there was one.
  absl::Status Send(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(absl::StrCat(title_, ": ", text));
    if (queue_.size() > kMostQueued) queue_.pop_front();
    changed_.notify_all();
    return failure_;
  }

  void Work() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return abandoned_ || !queue_.empty(); });
      if (abandoned_) return;
      const std::string text = absl::StrJoin(std::exchange(queue_, {}), "\n");
      posting_ = true;
      for (int attempt = 1; posting_ && !abandoned_; ++attempt) {
        lock.unlock();
        const Reply reply = Post(webhook_, text, timing_.request, abandoned_);
        lock.lock();
        posting_ = !reply.Final() && attempt < kAttempts;
        if (!posting_ && !reply.Succeeded())
          failure_ = absl::UnavailableError(reply.problem);
        changed_.notify_all();
        const absl::Duration pause =
            std::max(reply.retry_after,
                     timing_.between_posts * (posting_ ? attempt : 1));
        changed_.wait_for(lock, absl::ToChronoMilliseconds(pause),
                          [&] { return abandoned_.load(); });
      }
    }
  }

  const std::string title_;
  const std::string webhook_;
  const SlackTiming timing_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> queue_;
  bool posting_ = false;
  absl::Status failure_;
  std::atomic<bool> abandoned_ = false;
  std::thread thread_;  // Last, so that it starts after the rest.
};

}  // namespace

std::string WithoutWebhook(std::string_view text) {
  const char* webhook = std::getenv(kSlackWebhookVariable);
  if (webhook == nullptr || *webhook == '\0') return std::string(text);
  return absl::StrReplaceAll(text, {{webhook, "[webhook]"}});
}

std::unique_ptr<Logger> NewSlackLogger(const RunDescription& run,
                                       std::string webhook,
                                       const SlackTiming& timing) {
  return std::make_unique<SlackLogger>(run, std::move(webhook), timing);
}

}  // namespace quintet
