#include "core/infer/declared.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>

#include "core/base/error.h"
#include "core/formats/catalogue.h"
#include "core/symbolic/parse.h"
#include "core/symbolic/pool.h"

namespace shapescope {
namespace {

/// Letters and digits, with one underscore for each run of anything else; empty unless all of it is ASCII.
std::string identifierFrom(std::string_view text) {
    std::string name;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= 0x80) return {};
        if (std::isalnum(byte) != 0 || (!name.empty() && name.back() != '_')) name += std::isalnum(byte) != 0 ? c : '_';
    }
    if (name.ends_with('_')) name.pop_back();
    if (name.empty() || isSymbolName(name)) return name;
    return std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "n" + name : name + "_";
}

/// Text that says "any size" rather than naming one, so two of them need not be equal.
bool isPlaceholder(std::string_view text) {
    return text == "?" || text == "-1" || text == "None" || text == "*" || trimmed(text).empty();
}

/// A cache is empty on the first step. Any other axis is taken to be at least 1 unless the user says 0.
bool soundsLikeCache(std::string_view name) {
    const std::string lower = asciiLower(name);
    const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
    return (lower.starts_with("past") || has("cache")) && !has("batch") && !has("_dim");
}

} // namespace

DeclaredTypes::DeclaredTypes(const Model& model, Inference& result)
    : model_(model), flavour_(flavourOf(model.format)), result_(result) {
    const std::vector<ValueId> inputs = model.entryInputs();
    std::vector<const DeclaredType*> types;
    for (const ValueId id : inputs) {
        const Value& input = model.values[id];
        const auto whatIf = result.assumptions.inputs.find(model.inputKey(id));
        types.push_back(whatIf == result.assumptions.inputs.end() ? &*input.declared : &whatIf->second);
        result.reshapesInputs =
            result.reshapesInputs || (input.declared->shape && types.back()->shape != input.declared->shape);
        for (const DeclaredDim& dim : types.back()->shape.value_or(std::vector<DeclaredDim>())) {
            const auto* text = std::get_if<std::string>(&dim);
            if (text && wholeDimTexts_.insert(*text).second && isSymbolName(*text)) names_.take(*text);
        }
    }
    for (const DeclaredSymbol& symbol : model.symbols) {
        if (symbol.derived || byText_.contains(symbol.name)) continue;
        const bool usable = isSymbolName(symbol.name);
        if (usable) names_.take(symbol.name);
        DeclaredSymbol labelled = symbol;
        if (labelled.label.empty()) labelled.label = symbol.name;
        const std::string plain = identifierFrom(symbol.name);
        byText_[symbol.name] =
            addSymbol(labelled, usable ? symbol.name : names_.make(plain.empty() ? "dim" : plain), {});
    }
    for (const DeclaredSymbol& symbol : model.symbols) {
        if (!isPlaceholder(symbol.label)) byText_.try_emplace(symbol.label, known(symbol.name));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        TensorType& type =
            inputs_.emplace_back(TensorType{.dtype = types[i]->dtype, .containers = types[i]->containers});
        type.isUpperBound = types[i]->isUpperBound;
        if (const auto& number = types[i]->number) {
            const bool stated = !std::holds_alternative<std::monostate>(*number);
            if (stated) type.contents = Contents{{Dim(inputDim(*number, inputs[i], 0)).because(Reason::Input)}};
            type.isNumber = true;
        }
        if (!types[i]->shape) continue;
        type.shape.emplace();
        for (const DeclaredDim& dim : *types[i]->shape) {
            // The tensors in a sequence may all differ, so there an unnamed axis is no single size.
            const bool isMany = !type.isTensor() && type.containers->back().kind != Container::Kind::Optional;
            const bool varies =
                (isMany && !std::holds_alternative<Int>(dim)) || (flavour_.isCompiled() && dim == DeclaredDim());
            const Expr size = varies ? Expr() : inputDim(dim, inputs[i], type.shape->size());
            type.shape->push_back(Dim(size).because(Reason::Input));
            for (const SymbolId symbol : symbolsOf(size)) {
                if (!result.symbols[symbol].input) result.symbols[symbol].input = inputs[i];
            }
        }
    }
    result.pool->closePrimarySymbols();
}

Expr DeclaredTypes::addSymbol(const DeclaredSymbol& declared, const std::string& name, ValueId input) {
    constexpr std::size_t kMostFreeSymbols = 10'000;
    if (result_.symbols.size() == kMostFreeSymbols)
        throw Error("its inputs have more than 10,000 different dynamic dimensions");
    Interval range{declared.min.value_or(soundsLikeCache(name) ? 0 : 1), declared.max.value_or(kInfinity)};
    if (result_.assumptions.mayBeZero.contains(name) || range.max == 0 || declared.example == 0)
        range.min = std::min<Int>(range.min, 0);
    const Expr expr = result_.pool->symbol(result_.pool->addSymbol(range));
    result_.symbols.add({Symbol::Kind::Free, expr, declared.label, range, range, declared.example, input});
    result_.symbols[SymbolId(result_.symbols.size() - 1)].choices = declared.choices;
    result_.names.add(name);
    const auto pinned = result_.assumptions.pinned.find(name);
    return pinned == result_.assumptions.pinned.end() ? expr : Expr(pinned->second);
}

Expr DeclaredTypes::addSymbol(std::string_view label, const std::string& fallbackName, ValueId input) {
    std::string name(label);
    if (!isSymbolName(label)) {
        // A number says less than the position.
        const std::string_view prefix = flavour_.numberedSymbolPrefix;
        const bool numbered = !prefix.empty() && label.starts_with(prefix);
        name = numbered || isPlaceholder(label) ? "" : identifierFrom(label);
        name = names_.make(name.empty() ? fallbackName : name);
    } else if (!wholeDimTexts_.contains(label)) {
        name = names_.make(name);
    }
    const Expr expr = addSymbol({name, std::string(label)}, name, input);
    if (!isPlaceholder(label)) byText_.emplace(label, expr);
    byText_.try_emplace(name, expr); // a what-if refers to it by name
    return expr;
}

bool DeclaredTypes::isExpression(const std::string& text) const {
    bool namesOtherDim = false;
    const auto lookUp = [&](std::string_view name) {
        namesOtherDim = namesOtherDim || wholeDimTexts_.contains(name);
        return Expr();
    };
    if (!parseExpr(text, lookUp)) return false;
    // "batch-size" is a name, although it parses.
    const bool hyphenated = text.find('-') != std::string::npos && text.find_first_of(" +*/%(") == std::string::npos;
    return !hyphenated || namesOtherDim;
}

Expr DeclaredTypes::inputDim(const DeclaredDim& dim, ValueId input, std::size_t axis) {
    constexpr std::size_t kLongestInputName = 20;
    if (const auto* size = std::get_if<Int>(&dim)) return *size;
    const std::string_view alias = model_.values[input].alias();
    const std::string inputName = identifierFrom(alias.empty() ? model_.values[input].label() : alias);
    const std::string fallback = inputName.empty() || inputName.size() > kLongestInputName
                                     ? fmt::format("input{}_dim{}", inputs_.size() - 1, axis)
                                     : fmt::format("{}_dim{}", inputName, axis);
    const auto lookUp = [&](std::string_view name) {
        return known(name).known() ? known(name) : addSymbol(name, fallback, input);
    };
    const auto* text = std::get_if<std::string>(&dim);
    if (!text || isPlaceholder(*text)) return addSymbol("", fallback, input);
    if (known(*text).known() || !isExpression(*text)) return lookUp(*text);
    const Expr parsed = parseExpr(*text, lookUp).value_or(Expr());
    return parsed.known() && parsed.constant().value_or(0) >= 0 ? parsed : lookUp(*text);
}

Expr DeclaredTypes::known(std::string_view name) const {
    const auto found = byText_.find(std::string(name));
    return found == byText_.end() ? Expr() : found->second;
}

TensorType DeclaredTypes::resolve(const DeclaredType& declared) {
    TensorType type{.dtype = declared.dtype, .containers = declared.containers, .source = TypeSource::Declared};
    if (!declared.shape) return type;
    type.shape.emplace().reserve(declared.shape->size());
    for (const DeclaredDim& dim : *declared.shape) {
        Expr size;
        if (const auto* constant = std::get_if<Int>(&dim)) size = *constant;
        if (const auto* text = std::get_if<std::string>(&dim)) {
            size = known(*text);
            if (!size.known())
                size = parseExpr(*text, [&](std::string_view name) { return known(name); }).value_or(Expr());
            if (size.constant().value_or(0) < 0) size = {};
        }
        type.shape->push_back(Dim(size).because(Reason::Declared));
    }
    return type;
}

} // namespace shapescope
