#include "core/edit/onnx/renaming.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/edit/onnx/declarations.h"
#include "core/edit/resizing.h"
#include "core/symbolic/parse.h"

namespace shapescope::onnx {
namespace {

class Renamer {
public:
    explicit Renamer(Draft& draft)
        : draft_(draft),
          model_(draft.model()),
          inference_(draft.inference()),
          sizeNames_(declaredSizeNames(draft)),
          isRenamed_(inference_.symbols.size(), false) {}

    void add(const std::string& old, const std::string& name) {
        if (name.empty()) throw Error(fmt::format("the new name of {} is empty", old));
        if (isEnd(model_.mainGraph().inputs, old)) return addValue("input", old, name);
        if (isEnd(model_.mainGraph().outputs, old)) return addValue("output", old, name);
        const SymbolId symbol = symbolCalled(model_, inference_, old);
        const bool isDeclared = std::ranges::count(sizeNames_, old) > 0;
        if (!isDeclared && !(symbol && inference_.symbols[symbol].input))
            throw Error(fmt::format("the copy has no input, output or symbol \"{}\" to rename", old));
        if (!isSymbolName(name))
            throw Error(fmt::format("\"{}\" cannot be a symbol: use letters, digits and underscores", name));
        claim(symbols_, newSymbols_, symbol ? inference_.names[symbol] : old, name);
        if (symbol) isRenamed_[symbol] = true;
        if (symbol && !inference_.symbols[symbol].label.empty()) symbols_[inference_.symbols[symbol].label] = name;
        draft_.note(fmt::format("Renamed the symbol {} to {}.", old, name));
    }

    void apply() {
        refuseTakenNames();
        nameAxesOf(draft_, isRenamed_);
        draft_.main().rename(values_);
        replaceSymbols(draft_, symbols_);
    }

private:
    bool isEnd(const std::vector<ValueId>& ends, std::string_view name) const {
        return std::ranges::any_of(ends, [&](ValueId id) { return model_.values[id].name == name; });
    }

    static void claim(NewNames& names, std::set<std::string>& claimed, const std::string& old,
                      const std::string& name) {
        if (!names.emplace(old, name).second) throw Error(fmt::format("{} is renamed twice", old));
        if (!claimed.insert(name).second) throw Error(fmt::format("two cannot both be called {}", name));
    }

    void addValue(std::string_view kind, const std::string& old, const std::string& name) {
        claim(values_, newValues_, old, name);
        draft_.note(fmt::format("Renamed the {} {} to {}.", kind, old, name));
    }

    void refuseTakenNames() const {
        for (const Value& value : model_.values) {
            GraphId outermost = value.graph;
            while (model_.graphs[outermost].parent) outermost = model_.graphs[outermost].parent;
            const bool givesItUp = value.graph == Model::kMainGraph && values_.contains(value.name);
            if (outermost == Model::kMainGraph && newValues_.contains(value.name) && !givesItUp)
                throw Error(fmt::format("another value is called {} already", value.name));
        }
        std::vector<std::string> taken = sizeNames_;
        for (const SymbolId id : inference_.symbols.ids()) {
            if (inference_.symbols[id].input) taken.push_back(inference_.names[id]);
        }
        for (const std::string& name : taken) {
            if (newSymbols_.contains(name) && !symbols_.contains(name))
                throw Error(fmt::format("another symbol is called {} already, and need not be the same size", name));
        }
    }

    Draft& draft_;
    const Model& model_;
    const Inference& inference_;
    std::vector<std::string> sizeNames_;
    IdVector<SymbolId, bool> isRenamed_;
    NewNames values_;
    NewNames symbols_;
    std::set<std::string> newValues_;
    std::set<std::string> newSymbols_;
};

} // namespace

void renameEndsAndSymbols(Draft& draft, const std::vector<std::pair<std::string, std::string>>& renamed) {
    Renamer renamer(draft);
    for (const auto& [old, name] : renamed) renamer.add(old, name);
    renamer.apply();
}

} // namespace shapescope::onnx
