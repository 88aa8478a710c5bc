#include "core/formats/stablehlo/syntax.h"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>

#include "core/base/text.h"

// Every dialect may give its operations a syntax of their own, so this parser knows none of them. It takes an operation
// to run until the next one starts, and sorts what it meets on the way: values are operands, `key = …` are settings,
// braces hold a dictionary or a region, and the types after the last colon or arrow are those of the results.

namespace shapescope::stablehlo {
namespace {

using TokenKind = Token::Kind;

class TokenCursor {
public:
    TokenCursor(std::string_view part, std::string_view whole) : tokens_(tokensOf(part, whole)), whole_(whole) {}

    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
    bool isAtEnd() const { return peek().kind == TokenKind::End; }
    std::string_view whole() const { return whole_; }
    [[noreturn]] void fail(std::string_view cause) const { failAt(peek().text, whole_, cause); }

    const Token& take() {
        if (isAtEnd()) fail("the text is cut short");
        return tokens_[at_++];
    }
    bool accept(std::string_view mark) {
        const bool isThere = peek().is(mark);
        at_ += isThere ? 1 : 0;
        return isThere;
    }

    /// Up to the comma or the bracket that ends the present item.
    void skipItem() {
        for (int depth = 0; depth > 0 || !(isAtEnd() || peek().is(",") || closes(peek()));) {
            const Token& token = take();
            if (token.is("(") || token.is("[") || token.is("{")) ++depth;
            if (closes(token)) --depth;
        }
    }

private:
    static bool closes(const Token& token) { return token.is(")") || token.is("]") || token.is("}"); }

    std::vector<Token> tokens_;
    std::string_view whole_;
    std::size_t at_ = 0;
};

void checkDepth(const TokenCursor& cursor, int depth) {
    constexpr int kDeepestNesting = 60;
    if (depth > kDeepestNesting) cursor.fail("it is nested more than 60 deep");
}

bool isDense(const Token& token) {
    return token.kind == TokenKind::Word &&
           (token.text == "dense" || token.text == "dense_resource" || token.text == "sparse");
}

/// Reads settings into an operation.
class SettingParser {
public:
    SettingParser(TokenCursor& cursor, Operation& operation, int depth)
        : cursor_(cursor), operation_(operation), depth_(depth) {
        checkDepth(cursor, depth);
    }

    /// `takesType` says whether a colon after the value belongs to it.
    void readSetting(std::string_view key, bool takesType) {
        Setting setting{key};
        if (isDense(cursor_.peek())) {
            setting.elements = cursor_.take();
        } else if (cursor_.accept("{")) {
            return SettingParser(cursor_, operation_, depth_ + 1).readEntries("}");
        } else if (const Token& record = cursor_.peek();
                   record.kind == TokenKind::Alias && record.inner.find('=') != std::string_view::npos) {
            TokenCursor inner(cursor_.take().inner, cursor_.whole());
            return SettingParser(inner, operation_, depth_ + 1).readEntries("");
        } else {
            setting.value = readJoined();
        }
        if (takesType && cursor_.accept(":")) setting.type = cursor_.take();
        operation_.settings.push_back(std::move(setting));
    }

    /// Up to `closer`, or to the end if that is empty.
    void readEntries(std::string_view closer) {
        while (closer.empty() ? !cursor_.isAtEnd() : !cursor_.accept(closer)) {
            const std::string_view key = cursor_.take().text;
            if (cursor_.accept("=")) readSetting(key, true);
            cursor_.skipItem();
            cursor_.accept(",");
        }
    }

private:
    /// `[1] x [0]` and `[b, f]x[i, o]->[b, f]` are lists of lists.
    Argument readJoined() {
        const auto isJoined = [&] {
            return (cursor_.peek().text == "x" || cursor_.peek().is("->")) && cursor_.peek(1).is("[");
        };
        Argument first = readValue();
        if (!isJoined()) return first;
        Argument all = Argument::ofList({std::move(first)});
        while (isJoined()) {
            cursor_.take();
            all.items.push_back(readValue());
        }
        return all;
    }

    /// `0:9:2` is a list too.
    Argument readItems(std::string_view closer) {
        Argument list = Argument::ofList({});
        while (closer.empty() ? !cursor_.isAtEnd() : !cursor_.accept(closer)) {
            Argument item = Argument::ofList({readValue()});
            while (cursor_.peek(1).kind == TokenKind::Number && cursor_.accept(":")) item.items.push_back(readValue());
            list.items.push_back(std::move(item.items.size() == 1 ? item.items.front() : item));
            cursor_.skipItem();
            cursor_.accept(",");
        }
        return list;
    }

    static Argument numberFrom(std::string_view text) {
        if (const MaybeInt integer = parseInt(text)) return Argument::ofInteger(*integer);
        double real = 0;
        const char* end = text.data() + text.size();
        return std::from_chars(text.data(), end, real).ptr == end ? Argument::ofReal(real)
                                                                  : Argument::ofText(std::string(text));
    }

    Argument readValue() {
        if (cursor_.accept("[")) return SettingParser(cursor_, operation_, depth_ + 1).readItems("]");
        if (cursor_.peek().is("(") || cursor_.peek().is("{")) {
            cursor_.skipItem();
            return {};
        }
        const Token& token = cursor_.take();
        if (token.kind == TokenKind::Value) operation_.operands.push_back(token.text);
        if (token.kind == TokenKind::Number) return numberFrom(token.text);
        if (token.kind == TokenKind::Text) return Argument::ofText(unescaped(token.text));
        if (token.text == "true" || token.text == "false") return Argument::ofBool(token.text == "true");
        if (token.text == "array" || (token.kind == TokenKind::Alias && token.inner.starts_with('['))) {
            const std::size_t colon =
                token.text == "array" ? std::min(token.inner.find(':'), token.inner.size() - 1) + 1 : 0;
            TokenCursor inner(token.inner.substr(colon), cursor_.whole());
            SettingParser parser(inner, operation_, depth_ + 1);
            return token.text == "array" ? parser.readItems("") : parser.readJoined();
        }
        // An enum's constant follows its name, as in #stablehlo<comparison_direction GE>.
        if (token.kind == TokenKind::Alias && !token.inner.empty())
            return Argument::ofText(shortened(token.inner.substr(token.inner.rfind(' ') + 1), 200));
        return Argument::ofText(std::string(token.text));
    }

    TokenCursor& cursor_;
    Operation& operation_;
    int depth_;
};

class OperationParser {
public:
    OperationParser(TokenCursor& cursor, const Progress& progress, int depth)
        : cursor_(cursor), progress_(progress), depth_(depth) {
        checkDepth(cursor, depth);
        progress.throwIfCancelled();
    }

    Operation read() {
        readResults();
        if (cursor_.peek().kind != TokenKind::Word && cursor_.peek().kind != TokenKind::Text)
            cursor_.fail(cursor_.isAtEnd() ? "the text is cut short" : "an operation has no name");
        operation_.name = cursor_.take().text;
        while (brackets_ > 0 || !isAtNext()) readPart();
        // One type may stand for all the operands and the result.
        std::vector<Token>& types = operation_.types;
        if (!hasArrow_ && types.size() > operation_.results.size())
            types.erase(types.begin(), types.end() - std::ssize(operation_.results));
        return std::move(operation_);
    }

private:
    void readResults() {
        constexpr Int kMostResults = 100'000;
        while (cursor_.peek().kind == TokenKind::Value) {
            const std::string_view name = cursor_.take().text;
            const Int count = cursor_.accept(":") ? parseInt(cursor_.take().text).value_or(0) : 0;
            // Each result has its type written out, so a true count is small beside the text.
            if (count > kMostResults ||
                (count > 1 && cursor_.peek(static_cast<std::size_t>(count)).kind == TokenKind::End))
                cursor_.fail("an operation has too many results");
            if (count <= 1) operation_.results.emplace_back(name);
            for (Int i = 0; i < count && count > 1; ++i) operation_.results.push_back(fmt::format("{}#{}", name, i));
            if (!cursor_.accept(",") && cursor_.accept("=")) return;
        }
    }

    static bool namesOperation(const Token& token, const Token& next) {
        if (token.kind == TokenKind::Text) return next.is("(");
        const bool isBare = hasWord("return call module func", token.text);
        return token.kind == TokenKind::Word && (isBare || token.text.find('.') != std::string_view::npos) &&
               !next.is("=");
    }

    bool isAtNext() const {
        const Token& token = cursor_.peek();
        if (token.kind == TokenKind::End || token.kind == TokenKind::Label || token.kind == TokenKind::Resources ||
            token.is("}"))
            return true;
        if (!token.startsLine && !hasTypes_ && operation_.regions.empty()) return false;
        if (token.kind == TokenKind::Alias) return cursor_.peek(1).is("=");
        if (token.kind != TokenKind::Value) return namesOperation(token, cursor_.peek(1));
        constexpr std::size_t kMostAhead = 64;
        std::size_t ahead = 1;
        while (cursor_.peek(ahead).is(",") && cursor_.peek(ahead + 1).kind == TokenKind::Value && ahead < kMostAhead)
            ahead += 2;
        const bool isGroup = cursor_.peek(ahead).is(":") && cursor_.peek(ahead + 1).kind == TokenKind::Number;
        return cursor_.peek(ahead).is("=") || isGroup || (ahead >= kMostAhead && hasTypes_);
    }

    bool isAtRegion() const {
        const Token& first = cursor_.peek(1);
        if (first.kind == TokenKind::Label || first.kind == TokenKind::Value) return true;
        if (first.text.ends_with("return") || first.text.ends_with(".yield")) return true;
        return namesOperation(first, cursor_.peek(2)) && !cursor_.peek(2).is(",") && !cursor_.peek(2).is("}");
    }

    std::vector<Token> readTypes() {
        std::vector<Token> types;
        if (!cursor_.accept("(")) {
            for (types.push_back(cursor_.take()); cursor_.accept(",");) types.push_back(cursor_.take());
            return types;
        }
        for (; !cursor_.accept(")"); cursor_.accept(",")) {
            types.push_back(cursor_.take());
            cursor_.skipItem();
        }
        return types;
    }

    /// `%name: type {…} loc(…)`, after the colon.
    Parameter readParameter(std::string_view name) {
        Parameter parameter{name, cursor_.take()};
        Operation ignored;
        if (cursor_.accept("{")) SettingParser(cursor_, ignored, depth_).readEntries("}");
        if (cursor_.peek().kind == TokenKind::Location) parameter.location = cursor_.take().text;
        return parameter;
    }

    void readRegion() {
        Region region{parameters_, {}};
        while (!cursor_.accept("}")) {
            if (cursor_.peek().kind != TokenKind::Label) {
                region.operations.push_back(OperationParser(cursor_, progress_, depth_ + 1).read());
                continue;
            }
            for (cursor_.take(); !cursor_.accept(":");) {
                const Token& token = cursor_.take();
                if (token.kind == TokenKind::Value && cursor_.accept(":"))
                    region.parameters.push_back(readParameter(token.text));
            }
        }
        operation_.regions.push_back(std::move(region));
        // Each region of a loop has them, but no more than its two.
        if (operation_.regions.size() > 1) parameters_.clear();
    }

    void readValueUse() {
        const std::string_view name = cursor_.take().text;
        const bool isTyped = brackets_ > 0 && cursor_.peek().is(":");
        const bool declares = operation_.name.ends_with("func") || std::ranges::count(operation_.words, "reducer") > 0;
        if (cursor_.accept("=")) return parameters_.push_back({name});
        if (isTyped && declares && cursor_.accept(":")) return parameters_.push_back(readParameter(name));
        operation_.operands.push_back(name);
    }

    void readPart() {
        const Token& token = cursor_.peek();
        SettingParser settings(cursor_, operation_, depth_);
        if (token.kind == TokenKind::Value) return readValueUse();
        if (token.is("[") || token.kind == TokenKind::Number || isDense(token)) return settings.readSetting("", false);
        const bool opensRegion = token.is("{") && isAtRegion();
        cursor_.take();
        if (opensRegion) return readRegion();
        if (token.is("{")) return settings.readEntries("}");
        if (token.kind == TokenKind::Word && cursor_.accept("=")) return settings.readSetting(token.text, false);
        const bool leadsToResults = token.is("->") || (token.text == "to" && hasTypes_);
        if (brackets_ == 0 && (token.is(":") || leadsToResults)) {
            operation_.types = readTypes();
            hasTypes_ = true;
            hasArrow_ = leadsToResults;
        } else if (token.kind == TokenKind::Word) {
            operation_.words.push_back(token.text);
        } else if (token.kind == TokenKind::Symbol && operation_.symbol.empty()) {
            operation_.symbol = token.text;
        } else if (token.kind == TokenKind::Location && brackets_ == 0) {
            operation_.location = token.text;
        }
        if (token.is("(")) ++brackets_;
        if (token.is(")") && brackets_ > 0) --brackets_;
    }

    TokenCursor& cursor_;
    const Progress& progress_;
    int depth_;
    Operation operation_;
    std::vector<Parameter> parameters_; ///< that its short form declares for its regions
    int brackets_ = 0;
    bool hasTypes_ = false;
    bool hasArrow_ = false;
};

void addResources(std::string_view section, Source& source) {
    const std::vector<Token> tokens = tokensOf(section, source.text);
    for (std::size_t i = 2; i < tokens.size(); ++i) {
        if (tokens[i].kind == TokenKind::Text && tokens[i - 1].is(":"))
            source.resources[tokens[i - 2].text] = tokens[i].text;
    }
}

} // namespace

const Argument& Operation::setting(std::string_view key) const {
    static const Argument kNone;
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found == settings.end() ? kNone : found->value;
}

Source parseSource(std::string_view text, const Progress& progress) {
    Source source{text};
    for (TokenCursor cursor(text, text); !cursor.isAtEnd();) {
        if (cursor.peek().kind == TokenKind::Resources) {
            addResources(cursor.take().text, source);
        } else if (cursor.peek().kind == TokenKind::Alias && cursor.peek(1).is("=")) {
            const std::string_view name = cursor.take().text;
            cursor.take();
            source.aliases[name] = cursor.take();
            while (!cursor.isAtEnd() && !cursor.peek().startsLine) cursor.take();
        } else {
            source.operations.push_back(OperationParser(cursor, progress, 0).read());
        }
    }
    return source;
}

} // namespace shapescope::stablehlo
