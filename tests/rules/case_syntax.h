#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"

// Reads the cases of the rules. README.md describes their language.

namespace shapescope::test::cases {

/// The two differ for a size that depends on data.
struct Extent {
    Int least = 0;
    Int most = 0;
};

struct Term {
    enum class Kind : std::uint8_t { Word, Text, Number, List, Tensor, Call, Body };

    Kind kind = Kind::Word;
    std::string text = {};               ///< of a tensor its dtype, and of a call its operator
    std::vector<Term> items = {};        ///< the arguments, the elements, or a body's results
    std::string key = {};                ///< of an argument that is passed by name
    std::vector<std::string> names = {}; ///< a body's parameters, or what a step calls its results
    std::vector<Extent> shape = {};
    bool hasElements = false;
    std::size_t resultCount = 1;
    std::vector<Term> declared = {};

    bool isWord(std::string_view word) const { return kind == Kind::Word && text == word; }
};

/// What the last `use` line said.
struct Setting {
    std::string format;
    std::string domain = {};
    Int version = 0;
};

struct Case {
    std::string place; ///< "onnx/layout.cases:12 Concat"
    Setting setting;
    std::vector<Term> steps = {}; ///< the last is the call that is checked
    std::vector<Term> expected = {};
    bool fails = false;
    bool isKnownGap = false;
    bool takesSymbols = true;
    MaybeInt macs = {};
};

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) { take(); }

    void read(Case& into) {
        do {
            into.steps.push_back(step());
        } while (accept(";"));
        if (into.steps.back().kind != Term::Kind::Call) throw Error("a case ends in a call");
        if (!accept("=>")) expect("->");
        into.fails = accept("fails");
        if (!into.fails && !accept("nothing")) {
            do {
                into.expected.push_back(term());
            } while (accept(","));
        }
        expect("");
    }

private:
    static bool isDigit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
    static bool startsWord(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0 || isAmong(c, "@_."); }
    static bool isAmong(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
    static bool startsNumber(std::string_view text) {
        if (text.starts_with('-')) text.remove_prefix(1);
        return !text.empty() && isDigit(text[0]);
    }

    std::size_t tokenLength() const {
        if (rest_.empty()) return 0;
        if (rest_.starts_with("->") || rest_.starts_with("=>")) return 2;
        if (rest_[0] == '"') return std::min(rest_.find('"', 1), rest_.size() - 1) + 1;
        if (startsNumber(rest_)) return std::min(rest_.find_first_not_of("0123456789.e-"), rest_.size());
        if (!startsWord(rest_[0])) return 1;
        const auto continuesWord = [](char c) { return startsWord(c) || isDigit(c) || isAmong(c, ":|/"); };
        return static_cast<std::size_t>(std::ranges::find_if_not(rest_, continuesWord) - rest_.begin());
    }

    std::string take() {
        std::string taken(token_);
        token_ = rest_.substr(0, tokenLength());
        rest_ = trimmed(rest_.substr(token_.size()));
        return taken;
    }

    bool accept(std::string_view token) {
        if (token_ != token) return false;
        take();
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token)) throw Error("expected '" + std::string(token) + "' before '" + std::string(token_) + "'");
    }

    template <typename Item>
    std::vector<Item> items(std::string_view closer, Item (Parser::*item)()) {
        std::vector<Item> found;
        while (!accept(closer)) {
            if (!found.empty()) expect(",");
            found.push_back((this->*item)());
        }
        return found;
    }

    Int integer() {
        const std::string text = take();
        const MaybeInt number = parseInt(text);
        if (!number) throw Error("'" + text + "' is no integer");
        return *number;
    }

    Extent extent() {
        const Int least = integer();
        if (accept("~")) return {least, integer()};
        return {least, least};
    }

    Term step() {
        std::vector<std::string> names;
        if (rest_.starts_with('=') || rest_.starts_with(',')) names = items("=", &Parser::take);
        Term result = term();
        if (!names.empty()) result.resultCount = names.size();
        result.names = std::move(names);
        return result;
    }

    Term term() {
        if (token_.starts_with('"')) {
            const std::string quoted = take();
            return {Term::Kind::Text, quoted.substr(1, quoted.size() - 2)};
        }
        if (startsNumber(token_)) return {Term::Kind::Number, take()};
        if (accept("[")) return {Term::Kind::List, {}, items("]", &Parser::term)};
        const std::string word = take();
        if (word.empty() || !startsWord(word[0])) throw Error("'" + word + "' starts no term");
        if (token_ == "[" || token_ == "{") return tensor(word);
        if (!accept("(")) return {Term::Kind::Word, word};
        if (word != "fn") return call(word);
        Term body{Term::Kind::Body};
        body.names = items(")", &Parser::take);
        expect("{");
        body.items = items("}", &Parser::term);
        return body;
    }

    Term tensor(const std::string& dtype) {
        Term result{Term::Kind::Tensor, dtype};
        const bool hasShape = accept("[");
        if (hasShape) result.shape = items("]", &Parser::extent);
        result.hasElements = accept("{");
        if (result.hasElements) result.items = items("}", &Parser::term);
        if (!hasShape) result.shape = {{std::ssize(result.items), std::ssize(result.items)}};
        // What an input is fed with is for the recorder only.
        while (accept("~")) {
            expect("{");
            items("}", &Parser::term);
        }
        return result;
    }

    Term argument() {
        std::string key;
        if (rest_.starts_with('=')) {
            key = take();
            take();
        }
        Term result = term();
        result.key = std::move(key);
        return result;
    }

    Term call(const std::string& name) {
        Term result{Term::Kind::Call, name, items(")", &Parser::argument)};
        if (accept("*")) result.resultCount = static_cast<std::size_t>(integer());
        if (!accept("as")) return result;
        if (accept("[")) {
            result.declared = items("]", &Parser::term);
        } else {
            result.declared = {term()};
        }
        result.resultCount = result.declared.size();
        return result;
    }

    std::string_view token_;
    std::string_view rest_;
};

inline Setting settingOf(std::string_view line) {
    const std::vector<std::string_view> words = split(line, ' ');
    Setting setting{std::string(words.at(1))};
    for (std::size_t i = 2; i < words.size(); ++i) {
        if (const MaybeInt version = parseInt(words[i])) {
            setting.version = *version;
        } else {
            setting.domain = words[i];
        }
    }
    return setting;
}

/// Returns the line without its marks.
inline std::string_view takeMarks(std::string_view line, Case& into) {
    constexpr std::string_view kSeparator = " | ";
    constexpr std::string_view kMacs = "macs ";
    for (std::size_t at = line.rfind(kSeparator); at != std::string_view::npos; at = line.rfind(kSeparator)) {
        const std::string_view mark = line.substr(at + kSeparator.size());
        line = line.substr(0, at);
        if (mark.starts_with(kMacs) && parseInt(mark.substr(kMacs.size()))) {
            into.macs = parseInt(mark.substr(kMacs.size()));
        } else if (mark == "known gap") {
            into.isKnownGap = true;
        } else if (mark == "no symbols") {
            into.takesSymbols = false;
        } else if (mark != "not run" && mark != "reference") {
            throw Error("'" + std::string(mark) + "' is no mark");
        }
    }
    return line;
}

/// A case for each of the names in `torch.sin|cos`.
inline void addVariants(const Case& line, std::vector<Case>& all) {
    const std::vector<std::string_view> names = split(line.steps.back().text, '|');
    const std::string home(names[0].substr(0, names[0].find_last_of(".:/") + 1));
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string name = (i == 0 ? "" : home) + std::string(names[i]);
        Case& variant = all.emplace_back(line);
        variant.steps.back().text = name;
        variant.place += " " + name;
    }
}

inline void addCasesOf(const std::filesystem::path& file, const std::string& title, std::vector<Case>& all) {
    std::ifstream stream(file);
    Setting setting;
    std::string line;
    for (int number = 1; std::getline(stream, line); ++number) {
        if (line.empty() || line.starts_with('#')) continue;
        if (line.starts_with("use ")) {
            setting = settingOf(line);
            continue;
        }
        Case read{title + ":" + std::to_string(number), setting};
        try {
            Parser(takeMarks(line, read)).read(read);
        } catch (const Error& error) {
            throw Error(read.place + ": " + error.what());
        }
        addVariants(read, all);
    }
}

/// Those of every file in and below the folder. Throws Error, with the place, for a line that cannot be read.
inline std::vector<Case> readCases(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".cases") files.push_back(entry.path());
    }
    std::ranges::sort(files);
    std::vector<Case> all;
    for (const std::filesystem::path& file : files) addCasesOf(file, file.lexically_relative(folder).string(), all);
    return all;
}

} // namespace shapescope::test::cases
