#include "experiments/mst_mixer/metrics/meteor_tables.h"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "absl/functional/function_ref.h"
#include "data/formats/zip.h"

namespace quintet::mst_mixer {
namespace {

using Phrases = absl::flat_hash_set<std::string>;
using Lookup = absl::FunctionRef<Words(const std::string&)>;

Phrases PhrasesOf(std::span<const Attempt> attempts, size_t longest) {
  Phrases phrases;
  const auto add = [&](const Words& words) {
    for (size_t first = 0; first < words.size(); ++first) {
      std::string phrase;
      for (size_t n = 0; n < longest && first + n < words.size(); ++n) {
        absl::StrAppend(&phrase, n > 0 ? " " : "", words[first + n]);
        phrases.insert(phrase);
      }
    }
  };
  for (const Attempt& attempt : attempts) {
    add(attempt.hypothesis);
    std::ranges::for_each(attempt.references, add);
  }
  return phrases;
}

// The first base form with senses that one regular ending leads to.
Words RegularBase(const std::string& word, Lookup senses_of) {
  if (word.ends_with("ss") || word.size() <= 2) return {};
  for (const auto part :
       {WordNet::kNoun, WordNet::kVerb, WordNet::kAdjective}) {
    for (const auto& [ending, base] : WordNet::Endings(part)) {
      // That ending is NLTK's addition.
      if (ending == "ves" || !word.ends_with(ending)) continue;
      const std::string form =
          absl::StrCat(word.substr(0, word.size() - ending.size()), base);
      if (!senses_of(form).empty()) return {form};
    }
  }
  return {};
}

void FindSenses(std::span<const Attempt> attempts, Lookup senses_of,
                Lookup irregular_bases, MeteorTables& tables) {
  for (const std::string& word : PhrasesOf(attempts, 1)) {
    Words forms = irregular_bases(word);
    if (forms.empty()) forms = RegularBase(word, senses_of);
    forms.push_back(word);
    Words& senses = tables.senses[word];
    for (const std::string& form : forms)
      std::ranges::copy(senses_of(form), std::back_inserter(senses));
    std::ranges::sort(senses);
  }
}

absl::StatusOr<Words> LinesInJar(const Path& jar, const char* name) {
  return ParseFile(jar, [&](std::string_view bytes) -> absl::StatusOr<Words> {
    ASSIGN_OR_RETURN(ZipReader archive, ZipReader::Open(bytes, 64 << 20));
    ASSIGN_OR_RETURN(const std::string text, archive.Read(name));
    return Words(absl::StrSplit(text, '\n'));
  });
}

// Entries take three lines: a probability, a phrase and its paraphrase.
absl::Status ReadParaphrases(const Path& path, const Phrases& wanted,
                             MeteorTables& tables) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(
      gzopen(path.c_str(), "rb"), &gzclose);
  if (file == nullptr) return FileError("read", path);
  gzbuffer(file.get(), 1 << 20);
  std::array<std::array<char, 4096>, 3> lines;
  const auto line = [&](int index) {
    return absl::StripTrailingAsciiWhitespace(lines[index].data());
  };
  int64_t count = 0;
  while (gzgets(file.get(), lines[count % 3].data(), lines[0].size())) {
    if (++count % 3 == 0 && wanted.contains(line(1)) &&
        wanted.contains(line(2)))
      tables.paraphrases[line(1)].push_back(SplitWords(line(2)));
  }
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_OK && count > 0 && count % 3 == 0) return absl::OkStatus();
  return BadInput(path.string(), " is damaged or cut short, at line ", count);
}

}  // namespace

absl::StatusOr<MeteorTables> MeteorTables::Read(
    const Path& folder, std::span<const Attempt> attempts) {
  const Path jar = folder / "meteor-1.5.jar";
  ASSIGN_OR_RETURN(const Words function_words,
                   LinesInJar(jar, "function/english.words"));
  // In both, a line with a base form precedes one with its senses or forms.
  ASSIGN_OR_RETURN(const Words sets,
                   LinesInJar(jar, "synonym/english.synsets"));
  ASSIGN_OR_RETURN(const Words exceptions,
                   LinesInJar(jar, "synonym/english.exceptions"));
  absl::flat_hash_map<std::string_view, std::string_view> senses;
  for (size_t i = 0; i + 1 < sets.size(); i += 2) senses[sets[i]] = sets[i + 1];
  WordNet::Table bases;
  for (size_t i = 0; i + 1 < exceptions.size(); i += 2) {
    for (const std::string& form : SplitWords(exceptions[i + 1]))
      bases[form].push_back(exceptions[i]);
  }

  MeteorTables tables = {{function_words.begin(), function_words.end()}};
  FindSenses(
      attempts,
      [&](const std::string& word) {
        return senses.contains(word) ? SplitWords(senses.at(word)) : Words();
      },
      [&](const std::string& word) { return bases[word]; }, tables);
  RETURN_IF_ERROR(ReadParaphrases(folder / "data/paraphrase-en.gz",
                                  PhrasesOf(attempts, kLongestPhrase), tables));
  return tables;
}

MeteorTables MeteorTables::Approximate(const WordNet* wordnet,
                                       std::span<const Attempt> attempts) {
  const Words common = SplitWords(
      "a an the this that some all no not i you he she it we they his her its "
      "their who what which is are was were be been has have had will would "
      "can could and or but if so as than of to in on at by for from with into "
      "about after over up out there when one two s 's 't '");
  MeteorTables tables = {{common.begin(), common.end()}};
  if (wordnet == nullptr) return tables;
  const auto in_all_parts = [](auto find) {
    return [find](const std::string& word) {
      Words found;
      for (int part = 0; part < WordNet::kParts; ++part) {
        std::ranges::copy(find(word, static_cast<WordNet::Part>(part)),
                          std::back_inserter(found));
      }
      return found;
    };
  };
  FindSenses(attempts,
             in_all_parts([&](const std::string& word, WordNet::Part part) {
               return wordnet->Senses(word, part);
             }),
             in_all_parts([&](const std::string& word, WordNet::Part part) {
               const WordNet::Table& table = wordnet->irregular_forms(part);
               return table.contains(word) ? table.at(word) : Words();
             }),
             tables);
  return tables;
}

}  // namespace quintet::mst_mixer
