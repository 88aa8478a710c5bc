#include "core/formats/tensorflow/text_format.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <map>
#include <protozero/pbf_writer.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/tensorflow/attributes.h"

namespace shapescope::tensorflow {
namespace {

/// Each field as "name=number:type". A type is a message, or one of text, integer, float and double.
constexpr auto kTextSchema = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"SavedModel", "meta_graphs=2:MetaGraph"},
    {"MetaGraph", "meta_info_def=1:MetaInfo graph_def=2:GraphDef signature_def=5:SignatureEntry"},
    {"MetaInfo", "tags=4:text tensorflow_version=5:text"},
    {"SignatureEntry", "key=1:text value=2:Signature"},
    {"Signature", "inputs=1:EndEntry outputs=2:EndEntry"},
    {"EndEntry", "key=1:text value=2:End"},
    {"End", "name=1:text dtype=2:integer tensor_shape=3:Shape"},
    {"GraphDef", "node=1:Node library=2:Library versions=4:Versions"},
    {"Versions", "producer=1:integer"},
    {"Library", "function=1:Function"},
    {"Function", "signature=1:Operator node_def=3:Node ret=4:TextEntry"},
    {"Operator", "name=1:text input_arg=2:Parameter output_arg=3:Parameter"},
    {"Parameter", "name=1:text type=3:integer"},
    {"TextEntry", "key=1:text value=2:text"},
    {"Node", "name=1:text op=2:text input=3:text device=4:text attr=5:AttributeEntry"},
    {"AttributeEntry", "key=1:text value=2:Attribute"},
    {"Attribute",
     "list=1:List s=2:text i=3:integer f=4:float b=5:integer type=6:integer shape=7:Shape tensor=8:Tensor "
     "func=10:Callee"},
    {"List", "s=2:text i=3:integer f=4:float b=5:integer type=6:integer shape=7:Shape tensor=8:Tensor func=9:Callee"},
    {"Callee", "name=1:text"},
    {"Shape", "dim=2:Axis unknown_rank=3:integer"},
    {"Axis", "size=1:integer"},
    {"Tensor",
     "dtype=1:integer tensor_shape=2:Shape tensor_content=4:text float_val=5:float double_val=6:double "
     "int_val=7:integer string_val=8:text scomplex_val=9:float int64_val=10:integer bool_val=11:integer "
     "dcomplex_val=12:double half_val=13:integer uint32_val=16:integer uint64_val=17:integer float8_val=18:text"},
});

/// One that is not in the schema has the number 0, and is passed over.
struct TextField {
    std::uint32_t number = 0;
    std::string_view type = {};
};

TextField fieldOf(std::string_view message, std::string_view name) {
    static const auto kFields = [] {
        std::map<std::pair<std::string_view, std::string_view>, TextField> all;
        for (const auto& [owner, fields] : kTextSchema) {
            for (const std::string_view each : words(fields)) {
                const std::size_t sign = each.find('=');
                const std::size_t colon = each.find(':');
                const auto number =
                    static_cast<std::uint32_t>(parseInt(each.substr(sign + 1, colon - sign - 1)).value_or(0));
                all[{owner, each.substr(0, sign)}] = {number, each.substr(colon + 1)};
            }
        }
        return all;
    }();
    const auto found = kFields.find({message, name});
    return found == kFields.end() ? TextField() : found->second;
}

class TextParser {
public:
    explicit TextParser(std::string_view text) : text_(text) {}

    /// Up to `closer`, which is 0 for the end of the text.
    std::string readFields(std::string_view message, char closer, int depth) {
        constexpr int kDeepestMessage = 64;
        if (depth > kDeepestMessage) fail("messages are nested more than 64 deep");
        std::string bytes;
        protozero::pbf_writer writer(bytes);
        while (closer == 0 ? peek() != 0 || at_ < text_.size() : !accept(closer)) {
            const TextField field = fieldOf(message, readWord());
            accept(':');
            if (accept('[')) {
                for (; !accept(']'); accept(',')) readValue(field, writer, depth);
            } else {
                readValue(field, writer, depth);
            }
            if (!accept(',')) accept(';');
        }
        return bytes;
    }

private:
    [[noreturn]] void fail(std::string_view cause) const {
        throw Error(fmt::format("line {}: {}", std::ranges::count(text_.substr(0, at_), '\n') + 1, cause));
    }

    /// The next character that counts; 0 at the end.
    char peek() {
        while (at_ < text_.size() && (text_[at_] == '#' || std::isspace(static_cast<unsigned char>(text_[at_])) != 0))
            at_ = text_[at_] == '#' ? std::min(text_.find('\n', at_), text_.size()) : at_ + 1;
        return at_ < text_.size() ? text_[at_] : '\0';
    }

    bool accept(char wanted) {
        const bool isThere = peek() == wanted;
        at_ += isThere ? 1 : 0;
        return isThere;
    }

    std::string_view readWord() {
        const auto isOfWord = [](unsigned char c) {
            return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-' || c == '+';
        };
        peek();
        const std::size_t start = at_;
        while (at_ < text_.size() && isOfWord(static_cast<unsigned char>(text_[at_]))) ++at_;
        if (at_ == start) fail(at_ == text_.size() ? "the text is cut short" : "a name or a number is missing");
        return text_.substr(start, at_ - start);
    }

    /// After its backslash.
    char readEscape() {
        constexpr std::string_view kLetters = "abfnrtv";
        constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v";
        const bool isHex = text_[at_] == 'x';
        const std::string_view digits = text_.substr(at_ + (isHex ? 1 : 0), isHex ? 2 : 3);
        unsigned code = 0;
        const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, isHex ? 16 : 8).ptr;
        if (end != digits.data()) {
            at_ = static_cast<std::size_t>(end - text_.data());
            return static_cast<char>(code);
        }
        const char letter = text_[at_++];
        return kLetters.find(letter) == std::string_view::npos ? letter : kMeanings[kLetters.find(letter)];
    }

    std::string readText() {
        std::string bytes;
        while (peek() == '"' || peek() == '\'') {
            const char quote = text_[at_++];
            while (at_ + 1 < text_.size() && text_[at_] != quote) {
                const char next = text_[at_++];
                bytes += next == '\\' ? readEscape() : next;
            }
            if (at_ == text_.size() || text_[at_++] != quote) fail("the text is cut short inside a string");
        }
        return bytes;
    }

    Int integerFrom(std::string_view word) const {
        if (hasWord("true True t", word)) return 1;
        if (hasWord("false False f", word)) return 0;
        if (const MaybeInt number = word.starts_with("DT_") ? dtypeCodeNamed(word) : parseInt(word)) return *number;
        std::uint64_t large = 0;
        const std::string_view digits = word.substr(word.starts_with("0x") ? 2 : 0);
        const char* end = digits.data() + digits.size();
        if (std::from_chars(digits.data(), end, large, digits == word ? 10 : 16).ptr != end)
            fail(fmt::format("{} is no integer", shortened(word, 40)));
        return static_cast<Int>(large);
    }

    void readValue(const TextField& field, protozero::pbf_writer& writer, int depth) {
        const char first = peek();
        const bool isMessage = first == '{' || first == '<';
        if (isMessage || first == '"' || first == '\'') {
            at_ += isMessage ? 1 : 0;
            const std::string bytes =
                isMessage ? readFields(field.type, first == '{' ? '}' : '>', depth + 1) : readText();
            if (field.number != 0) writer.add_bytes(field.number, bytes);
            return;
        }
        const std::string_view word = readWord();
        if (field.number == 0) return;
        if (field.type == "integer") return writer.add_int64(field.number, integerFrom(word));
        double number = 0;
        const bool isNumber = std::from_chars(word.data(), word.data() + word.size(), number).ptr != word.data();
        if (isNumber && field.type == "float") return writer.add_float(field.number, static_cast<float>(number));
        if (isNumber && field.type == "double") return writer.add_double(field.number, number);
        fail(fmt::format("{} is no {}", shortened(word, 40), field.type));
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace

std::string binaryFromText(std::string_view text, std::string_view message) {
    return TextParser(text).readFields(message, 0, 0);
}

} // namespace shapescope::tensorflow
