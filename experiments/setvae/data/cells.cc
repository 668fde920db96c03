// Single-cell data: a set is the cells of one patient in an .h5ad file.

#include <ATen/ATen.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "data/formats/anndata.h"
#include "experiments/setvae/data/sets.h"

namespace quintet::setvae {
namespace {

struct Patient {
  std::string id;
  std::vector<int64_t> cells;
};

absl::StatusOr<std::vector<std::string>> CellColumn(const DataConfig& config,
                                                    std::string_view field,
                                                    const std::string& column,
                                                    int64_t cells) {
  ASSIGN_OR_RETURN(
      std::vector<std::string> values,
      InContext(field, ReadAnnDataColumn(config.path(), "obs", column)));
  if (std::ssize(values) != cells)
    return BadInput(config.path(), ": obs/", column, " has ", values.size(),
                    " rows, but ", config.matrix(), " has ", cells);
  return values;
}

// In order of first appearance.
absl::StatusOr<std::vector<Patient>> GroupCells(const DataConfig& config,
                                                int64_t cells) {
  ASSIGN_OR_RETURN(
      const std::vector<std::string> ids,
      CellColumn(config, "data.set_column", config.set_column(), cells));
  std::vector<Patient> patients;
  absl::flat_hash_map<std::string_view, size_t> index_of;
  for (int64_t cell = 0; cell < cells; ++cell) {
    if (ids[cell].empty())
      return BadInput(config.path(), ": cell ", cell, " has no value in obs/",
                      config.set_column(), "; drop such cells first");
    const auto [entry, added] =
        index_of.try_emplace(ids[cell], patients.size());
    if (added) patients.push_back({ids[cell]});
    patients[entry->second].cells.push_back(cell);
  }
  return patients;
}

absl::StatusOr<std::vector<int64_t>> ChoosePatients(
    const std::vector<Patient>& patients, const SetRequest& request,
    int64_t cells) {
  const DataConfig& config = request.config;
  if (config.fold_column().empty() ||
      (request.split != "train" && request.split != "val")) {
    std::vector<std::string> ids;
    for (const Patient& patient : patients) ids.push_back(patient.id);
    return HoldOut(ids, request);
  }
  ASSIGN_OR_RETURN(
      const std::vector<std::string> folds,
      CellColumn(config, "data.fold_column", config.fold_column(), cells));
  if (std::ranges::count(folds, config.validation_fold()) == 0) {
    return BadInput("data.validation_fold: no cell has '",
                    config.validation_fold(), "' in obs/", config.fold_column(),
                    ", whose first value is '", folds.at(0), "'");
  }
  std::vector<int64_t> chosen;
  for (int64_t index = 0; index < std::ssize(patients); ++index) {
    const Patient& patient = patients[index];
    const std::string& fold = folds[patient.cells[0]];
    if (std::ranges::any_of(
            patient.cells, [&](int64_t cell) { return folds[cell] != fold; })) {
      return BadInput(config.path(), ": the cells of ", patient.id,
                      " are in several folds of obs/", config.fold_column());
    }
    if ((fold == config.validation_fold()) == (request.split == "val"))
      chosen.push_back(index);
  }
  return chosen;
}

// Where the model's genes are in this file. Of equal names, each is used once.
absl::StatusOr<std::vector<int64_t>> FindGenes(
    const std::vector<std::string>& wanted,
    const std::vector<std::string>& names) {
  std::multimap<std::string_view, int64_t> unused;
  for (const std::string& name : names) unused.emplace(name, unused.size());
  std::vector<int64_t> columns;
  for (const std::string& gene : wanted) {
    const auto found = unused.lower_bound(gene);
    if (found == unused.end() || found->first != gene) {
      return BadInput("it lacks the gene '", gene,
                      "', which the model was trained on. When training, "
                      "trainer.init_statistics=false picks genes anew");
    }
    columns.push_back(unused.extract(found).mapped());
  }
  return columns;
}

absl::StatusOr<std::vector<int64_t>> ChooseGenes(const SetRequest& request,
                                                 std::vector<int64_t> columns) {
  const DataConfig& config = request.config;
  const bool known =
      request.memory != nullptr && !request.memory->genes.empty();
  const auto gene_column =
      [&](const std::string& name) -> absl::StatusOr<std::vector<std::string>> {
    ASSIGN_OR_RETURN(std::vector<std::string> values,
                     ReadAnnDataColumn(config.path(), "var", name));
    if (values.size() == columns.size()) return values;
    return BadInput(config.path(), ": var has ", values.size(), " rows for ",
                    columns.size(), " columns");
  };
  ASSIGN_OR_RETURN(const std::vector<std::string> names, gene_column(""));
  if (!config.gene_column().empty()) {
    const absl::StatusOr<std::vector<std::string>> flags =
        InContext("data.gene_column", gene_column(config.gene_column()));
    if (!flags.ok() && !known) return flags.status();
    if (flags.ok())
      std::erase_if(columns, [&](int64_t gene) {
        return (*flags)[gene] != "True" && (*flags)[gene] != "1";
      });
  }
  std::vector<std::string> genes;
  for (const int64_t column : columns) genes.push_back(names[column]);
  if (known && genes != request.memory->genes)
    return InContext(config.path(), FindGenes(request.memory->genes, names));
  if (request.memory != nullptr) request.memory->genes = genes;
  return columns;
}

absl::StatusOr<std::vector<int64_t>> ChooseColumns(const SetRequest& request,
                                                   int64_t available) {
  const DataConfig& config = request.config;
  std::vector<int64_t> columns(available);
  std::iota(columns.begin(), columns.end(), 0);
  if (!config.matrix().starts_with("obsm/")) {
    ASSIGN_OR_RETURN(columns, ChooseGenes(request, columns));
  } else if (!config.gene_column().empty()) {
    return BadInput(
        "data.gene_column picks from X or a layer, but data.matrix is ",
        config.matrix());
  } else if (request.width > 0) {
    columns.resize(std::min(available, request.width));
  }
  if (columns.empty() ||
      (request.width > 0 && std::ssize(columns) != request.width)) {
    return BadInput(config.path(), ": ", config.matrix(), " gives ",
                    columns.size(), " columns, but model.input_dim is ",
                    request.width);
  }
  return columns;
}

}  // namespace

absl::StatusOr<SetCollection> ReadCells(const SetRequest& request) {
  const DataConfig& config = request.config;
  ASSIGN_OR_RETURN(const auto shape,
                   InContext("data.matrix",
                             ReadAnnDataShape(config.path(), config.matrix())));
  ASSIGN_OR_RETURN(const std::vector<Patient> patients,
                   GroupCells(config, shape[0]));
  ASSIGN_OR_RETURN(const std::vector<int64_t> columns,
                   ChooseColumns(request, shape[1]));
  if (patients.empty()) return SetCollection();
  ASSIGN_OR_RETURN(const std::vector<int64_t> chosen,
                   ChoosePatients(patients, request, shape[0]));
  std::vector<std::string> labels;
  if (!config.label_column().empty()) {
    ASSIGN_OR_RETURN(
        labels,
        CellColumn(config, "data.label_column (leave it empty for no labels)",
                   config.label_column(), shape[0]));
  }

  std::vector<int64_t> rows;
  for (const int64_t index : chosen)
    rows.insert(rows.end(), patients[index].cells.begin(),
                patients[index].cells.end());
  ASSIGN_OR_RETURN(
      const at::Tensor values,
      ReadAnnDataMatrix(config.path(), config.matrix(), rows, columns));
  SetCollection collection;
  for (const Patient& patient : patients)
    collection.largest =
        std::max(collection.largest, std::ssize(patient.cells));
  int64_t first = 0;
  for (const int64_t index : chosen) {
    const auto& [id, cells] = patients[index];
    const at::Tensor points = values.narrow(
        0, std::exchange(first, first + std::ssize(cells)), std::ssize(cells));
    if (!points.isfinite().all().item<bool>())
      return BadInput(config.path(), ": ", config.matrix(),
                      " has a NaN or infinity among the cells of ", id);
    collection.sets.push_back(
        {id, labels.empty() ? "" : labels[cells[0]], points});
  }
  return collection;
}

}  // namespace quintet::setvae
