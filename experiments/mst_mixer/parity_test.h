// What the two halves of the parity test share.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_PARITY_TEST_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_PARITY_TEST_H_

#include <span>
#include <string>

#include "experiments/mst_mixer/data/question_set.h"
#include "lib/testing/parity_case.h"

namespace quintet::mst_mixer {

Tokenizer TokenizerOf(const ParityCase& test);

// Saves the dialogs and the tensors PREFIX<i>.<stream> as a user would have
// them, and opens that folder.
std::unique_ptr<QuestionSet> OpenDialogs(const ParityCase& test,
                                         const nlohmann::json& dialogs,
                                         std::span<const std::string> prefixes,
                                         const ModelConfig& model,
                                         DataConfig data,
                                         const Tokenizer& tokenizer);

// The original's name for each modality.
std::vector<std::string> ModalityNames(const ModelConfig& model);

// Packed rows as [samples, longest, ...].
at::Tensor Padded(const at::Tensor& rows, const kernels::PackedSets& sets,
                  double filler = 0);

void CheckExactly(ParityCase& test, const std::string& name,
                  const at::Tensor& got);

void ReplayText(ParityCase& test);
void ReplayMetrics(ParityCase& test);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_PARITY_TEST_H_
