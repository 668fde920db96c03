#include "experiments/mst_mixer/data/sequence.h"

#include <algorithm>

namespace quintet::mst_mixer {

std::vector<Stream> StreamsOf(const ModelConfig& model) {
  if (model.task() == ModelConfig::NEXTQA) {
    return {{"app", "i3d_rgb_linear", model.d_i3d_rgb(), 0},
            {"mot", "i3d_flow_linear", model.d_i3d_flow(), 1}};
  }
  return {{"i3d_rgb", "i3d_rgb_linear", model.d_i3d_rgb(), 1},
          {"i3d_flow", "i3d_flow_linear", model.d_i3d_flow(), 0},
          {"sam", "sam_linear", model.d_sam(), 2},
          {"vggish", "vggish_linear", model.d_audio(), 3}};
}

int64_t CountModalities(const ModelConfig& model) {
  return model.task() == ModelConfig::NEXTQA ? 3 : 6;
}

Prompt PromptOf(const Tokenizer& tokenizer, const Dialog& dialog, size_t turn,
                size_t pairs, bool with_caption) {
  Prompt prompt = {.question = tokenizer.Encode(dialog.turns[turn].question)};
  if (with_caption && !dialog.caption.empty()) {
    Tokens& caption = prompt.caption.emplace();
    for (const std::string& part : dialog.caption)
      std::ranges::copy(tokenizer.Encode(part), std::back_inserter(caption));
  }
  for (size_t at = turn - std::min(turn, pairs); at < turn; ++at) {
    const Turn& earlier = dialog.turns[at];
    prompt.history.push_back(tokenizer.Encode(earlier.question));
    prompt.history.push_back(
        tokenizer.Encode(earlier.answers.empty() ? "" : earlier.answers[0]));
  }
  return prompt;
}

absl::StatusOr<Sequence> BuildSequence(const ModelConfig& model,
                                       const Prompt& prompt, int64_t rows) {
  const int64_t vocabulary = model.vocab_size();
  Sequence sequence;
  Tokens& tokens = sequence.tokens;
  const auto append = [&](std::span<const int64_t> more) {
    tokens.insert(tokens.end(), more.begin(), more.end());
  };
  const auto open = [&](int state, int64_t candidates) {
    sequence.modalities.push_back(
        {std::ssize(tokens), std::ssize(tokens) + 1, candidates});
    tokens.push_back(StateToken(vocabulary, state));
  };
  for (const Stream& stream : StreamsOf(model)) {
    open(stream.state, rows);
    tokens.resize(tokens.size() + rows, PlaceHolderToken(vocabulary));
  }

  const bool is_dialog = model.task() == ModelConfig::AVSD;
  const int64_t marks = !is_dialog ? 1 : prompt.caption ? 6 : 5;
  const int64_t needed =
      std::ssize(tokens) + std::ssize(prompt.question) + marks;
  int64_t room = model.max_position_embeddings() - needed;
  if (room < 0) {
    return BadInput("the features and the question take ", needed,
                    " positions, but the model has ",
                    model.max_position_embeddings(),
                    "; shorten the question or lower data.vis_feat_length");
  }
  if (prompt.question.empty()) return BadInput("the question is empty");
  if (!is_dialog) {
    open(2, std::ssize(prompt.question));
    append(prompt.question);
    return sequence;
  }

  tokens.push_back(kStartToken);
  open(4, 0);
  if (prompt.caption) {
    const int64_t kept = std::min(room, std::ssize(*prompt.caption));
    append(std::span(*prompt.caption).first(kept));
    tokens.push_back(kEndToken);
    sequence.dropped_tokens = std::ssize(*prompt.caption) - kept;
    room -= kept;
  }
  for (const Tokens& utterance : prompt.history)
    room -= std::ssize(utterance) + 1;
  bool dropping = false;
  for (size_t i = 0; i < prompt.history.size(); ++i) {
    if (i % 2 == 0) dropping = room < 0;
    if (dropping) {
      room += std::ssize(prompt.history[i]) + 1;
      sequence.dropped_tokens += std::ssize(prompt.history[i]) + 1;
      continue;
    }
    tokens.push_back(kEndToken);
    append(prompt.history[i]);
  }
  tokens.push_back(kEndToken);
  // As published, the history's state token is its own first candidate.
  Sequence::Modality& history = sequence.modalities.back();
  history.first_candidate = history.state;
  history.candidates = std::ssize(tokens) - history.state;

  open(5, std::ssize(prompt.question) + 1);
  append(prompt.question);
  tokens.push_back(kEndToken);
  return sequence;
}

}  // namespace quintet::mst_mixer
