#include "experiments/mst_mixer/metrics/wordnet.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "absl/strings/numbers.h"

namespace quintet::mst_mixer {
namespace {

// WordNet's deepest sense is 19 down. A damaged file may have a cycle.
constexpr int kMostDepth = 32;

size_t NumberAt(const Words& fields, size_t index) {
  uint32_t number = 0;
  return index < fields.size() && absl::SimpleAtoi(fields[index], &number)
             ? number
             : 0;
}

}  // namespace

std::optional<Path> WordNet::FindInstalled() {
  for (const auto& [variable, below] :
       {std::pair("WNSEARCHDIR", ""),
        {"", "/usr/share/wordnet"},
        {"NLTK_DATA", "corpora/wordnet"},
        {"HOME", "nltk_data/corpora/wordnet"},
        {"CONDA_PREFIX", "lib/nltk_data/corpora/wordnet"}}) {
    const char* root = *variable == '\0' ? "" : std::getenv(variable);
    if (root != nullptr && Exists(Path(root) / below / "index.noun"))
      return Path(root) / below;
  }
  return std::nullopt;
}

absl::StatusOr<WordNet> WordNet::Open(const Path& folder) {
  WordNet net;
  for (int part = 0; const std::string name : {"noun", "verb", "adj", "adv"}) {
    ASSIGN_OR_RETURN(net.index_files_[part],
                     MappedFile::Open(folder / ("index." + name)));
    ASSIGN_OR_RETURN(net.data_files_[part],
                     MappedFile::Open(folder / ("data." + name)));
    for (const std::string_view line :
         absl::StrSplit(net.index_files_[part].bytes(), '\n')) {
      if (!line.empty() && line[0] != ' ')
        net.index_lines_[part][line.substr(0, line.find(' '))] = line;
    }
    ASSIGN_OR_RETURN(const std::string text,
                     ReadText(folder / (name + ".exc")));
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      if (const Words forms = SplitWords(line); !forms.empty())
        net.irregular_[part][forms[0]] = {forms.begin() + 1, forms.end()};
    }
    ++part;
  }
  return net;
}

std::span<const WordNet::Ending> WordNet::Endings(Part part) {
  static constexpr Ending kNouns[] = {
      {"s", ""},      {"ses", "s"},   {"ves", "f"},
      {"xes", "x"},   {"zes", "z"},   {"ches", "ch"},
      {"shes", "sh"}, {"men", "man"}, {"ies", "y"}};
  static constexpr Ending kVerbs[] = {{"s", ""},    {"ies", "y"}, {"es", "e"},
                                      {"es", ""},   {"ed", "e"},  {"ed", ""},
                                      {"ing", "e"}, {"ing", ""}};
  static constexpr Ending kAdjectives[] = {
      {"er", ""}, {"est", ""}, {"er", "e"}, {"est", "e"}};
  return std::array<std::span<const Ending>, kParts>{
      {kNouns, kVerbs, kAdjectives, {}}}[part];
}

Words WordNet::BaseForms(const std::string& word, Part part) const {
  Words known;
  const auto keep_known = [&](const Words& forms) {
    for (const std::string& form : forms) {
      if (index_lines_[part].contains(form)) known.push_back(form);
    }
  };
  keep_known({word});
  if (irregular_[part].contains(word)) {
    keep_known(irregular_[part].at(word));
    return known;
  }
  // Endings come off once, and then until a form is known.
  Words forms = {word};
  for (int round = 0; round == 0 || (known.empty() && round < 4); ++round) {
    Words shorter;
    for (const std::string& form : forms) {
      for (const auto& [ending, base] : Endings(part)) {
        if (!form.ends_with(ending)) continue;
        shorter.push_back(
            absl::StrCat(form.substr(0, form.size() - ending.size()), base));
      }
    }
    keep_known(forms = std::move(shorter));
  }
  return known;
}

std::string WordNet::Lemma(const std::string& word, Part part) const {
  const Words forms = BaseForms(word, part);
  return forms.empty() ? word : std::ranges::min(forms, {}, &std::string::size);
}

Words WordNet::Senses(const std::string& lemma, Part part) const {
  const auto line = index_lines_[part].find(lemma);
  if (line == index_lines_[part].end()) return {};
  const Words fields = SplitWords(line->second);
  const size_t count = std::min(NumberAt(fields, 2), fields.size());
  return {fields.end() - static_cast<int>(count), fields.end()};
}

std::optional<WordNet::Sense> WordNet::FirstSense(
    const std::string& word) const {
  for (const Part part : {kNoun, kVerb, kAdjective, kAdverb}) {
    if (const Words forms = BaseForms(word, part); !forms.empty())
      return Sense(part, NumberAt(Senses(forms[0], part), 0));
  }
  return std::nullopt;
}

// A line is: place, file, part, the count of words in hexadecimal, two fields a
// word, the count of pointers, and four fields a pointer.
WordNet::Entry WordNet::Read(Sense sense) const {
  std::string_view line = data_files_[sense.first].bytes();
  line.remove_prefix(std::min<size_t>(sense.second, line.size()));
  const Words fields = SplitWords(line.substr(0, line.find_first_of("|\n")));
  uint32_t words = 0;
  if (fields.size() < 5 || !absl::SimpleHexAtoi(fields[3], &words)) return {};
  Entry entry = {absl::AsciiStrToLower(fields[4]) + "."};
  for (size_t at = 5 + size_t{2} * words; at + 3 < fields.size(); at += 4) {
    if (fields[at] == "@" || fields[at] == "@i")
      entry.parents.emplace_back(sense.first, NumberAt(fields, at + 1));
  }
  return entry;
}

std::map<WordNet::Sense, int> WordNet::Ancestors(Sense sense) const {
  std::map<Sense, int> steps = {{sense, 0}};
  std::vector<Sense> queue = {sense};
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const Sense& parent : Read(queue[next]).parents) {
      if (steps.emplace(parent, steps[queue[next]] + 1).second)
        queue.push_back(parent);
    }
  }
  return steps;
}

std::pair<int, int> WordNet::Depths(Sense sense) const {
  std::pair depths(kMostDepth, 0);
  std::set<Sense> level = {sense};
  for (int depth = 0; depth < kMostDepth && !level.empty(); ++depth) {
    std::set<Sense> above;
    for (const Sense& member : level) {
      const std::vector<Sense> parents = Read(member).parents;
      if (parents.empty()) depths = {std::min(depths.first, depth), depth};
      above.insert(parents.begin(), parents.end());
    }
    level = std::move(above);
  }
  return depths;
}

double WordNet::Similarity(const std::string& first,
                           const std::string& second) const {
  const std::optional<Sense> a = FirstSense(first), b = FirstSense(second);
  if (!a || !b) return 0;
  const std::array above = {Ancestors(*a), Ancestors(*b)};

  // The deepest common ancestor. Ties go to the first sense, then to the
  // imaginary root, then by name.
  std::vector<std::tuple<int, bool, std::string, std::optional<Sense>>> common;
  if (a->first == kVerb) common.emplace_back(0, true, "", std::nullopt);
  for (const auto& [sense, steps] : above[0]) {
    if (above[1].contains(sense)) {
      common.emplace_back(-Depths(sense).first, sense != *a, Read(sense).name,
                          sense);
    }
  }
  if (common.empty()) return 0;
  const std::optional<Sense> meeting = std::get<3>(std::ranges::min(common));

  const auto to_root = [](const std::map<Sense, int>& ancestors) {
    int most = 0;
    for (const auto& [sense, steps] : ancestors) most = std::max(most, steps);
    return most + 1;
  };
  int distance = 0;
  for (const std::map<Sense, int>& own : above) {
    if (!meeting) {
      distance += to_root(own);
      continue;
    }
    int shortest = own.at(*meeting);
    for (const auto& [sense, steps] : Ancestors(*meeting))
      shortest = std::min(shortest, own.at(sense) + steps);
    distance += shortest;
  }
  const double depth = meeting ? Depths(*meeting).second + 1 : 1;
  return 2 * depth / (distance + 2 * depth);
}

}  // namespace quintet::mst_mixer
