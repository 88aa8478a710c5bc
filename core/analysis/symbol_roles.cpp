#include "core/analysis/symbol_roles.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "core/infer/operator.h"

// A wrong name misleads more than a made-up one, so a role needs evidence. A sequence is an axis that attention pairs
// with itself, or that a recurrent layer steps along. Height and width lie beside the channels of a convolved input. A
// batch leads its inputs and an output, and nothing pairs it with itself or slides a window along it.

namespace shapescope {
namespace {

bool mentionsAny(std::string_view text, std::string_view parts) {
    return std::ranges::any_of(words(parts),
                               [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

SymbolRole roleByName(std::string_view name) {
    using enum SymbolRole;
    const std::string lower = asciiLower(name);
    if (mentionsAny(lower, "batch") || hasWord("b bs bsz", lower)) return Batch;
    if (mentionsAny(lower, "height") || lower == "h") return Height;
    if (mentionsAny(lower, "width") || lower == "w") return Width;
    if (mentionsAny(lower, "channel")) return Channels;
    if (mentionsAny(lower, "total")) return Total;
    if (mentionsAny(lower, "past cache")) return Past;
    return Unclear;
}

/// What the graph does with a symbol.
struct AxisUses {
    bool isAttended = false;
    bool isTime = false;
    bool isRecurrentBatch = false;
    bool isPairedWithItself = false;
    bool isConvolved = false;
    bool isConvolvedAlone = false; ///< by a convolution over one axis
    bool leadsOutput = false;
    bool isOnLaterAxis = false; ///< of an input
};

class RoleFinder {
public:
    RoleFinder(const Model& model, const Inference& inference)
        : model_(model),
          inference_(inference),
          inputs_(model.entryInputs()),
          uses_(inference.symbols.size()),
          roles_(inference.symbols.size(), SymbolRole::Unclear) {}

    SymbolRoles find() {
        if (inference_.symbols.empty()) return {};
        for (const SymbolId id : roles_.ids()) {
            if (!isMadeUpName(inference_.names[id])) give(id, roleByName(inference_.names[id]));
        }
        for (const NodeId id : model_.nodes.ids()) noteNode(id);
        noteEnds();
        for (const ValueId input : inputs_) findImage(input);
        for (const ValueId input : inputs_) findSequences(input);
        for (const ValueId input : inputs_) findMaskLength(input);
        findBatches();
        return std::move(roles_);
    }

private:
    std::span<const Dim> axesOf(ValueId value) const {
        if (!value) return {};
        const std::optional<Shape>& shape = inference_.types[value].shape;
        return shape ? std::span<const Dim>(*shape) : std::span<const Dim>();
    }

    void give(SymbolId id, SymbolRole role) {
        if (!id || inference_.symbols[id].kind != Symbol::Kind::Free || roles_[id] != SymbolRole::Unclear) return;
        roles_[id] = role;
        given_.insert(role);
    }

    void mark(Expr size, bool AxisUses::*use) {
        if (!size.isSymbolic()) return;
        for (const SymbolId id : size.polynomial()->symbols) uses_[id].*use = true;
    }

    void markPairs(std::span<const Dim> axes, bool AxisUses::*use) {
        for (std::size_t i = 0; i < axes.size(); ++i) {
            const SymbolId id = asSymbol(axes[i].size);
            const auto hasIt = [&](const Dim& other) { return std::ranges::count(symbolsOf(other.size), id) > 0; };
            if (id && std::ranges::any_of(axes.subspan(i + 1), hasIt)) uses_[id].*use = true;
        }
    }

    void markSquares(Expr cost) {
        if (!cost.isSymbolic()) return;
        for (const Term& term : cost.polynomial()->terms) {
            const auto twice = std::ranges::adjacent_find(term.factors);
            if (twice != term.factors.end() && (*twice)->symbol) uses_[(*twice)->symbol].isAttended = true;
        }
    }

    void noteNode(NodeId id) {
        const Operator* op = inference_.nodes[id].op;
        const Node& node = model_.nodes[id];
        if (!op || node.outputs.empty()) return;
        const std::span<const Dim> result = axesOf(node.outputs[0]);
        if (hasTrait(op, Trait::Softmax)) markPairs(result, &AxisUses::isAttended);
        if (op->family == Family::Attention) markSquares(inference_.nodes[id].macs);
        if (op->family == Family::Matrix) markPairs(result, &AxisUses::isPairedWithItself);
        if (op->family != Family::Convolution) return;
        convolves_ = true;
        for (const Dim& axis : result | std::views::drop(1)) {
            mark(axis.size, &AxisUses::isConvolved);
            if (result.size() == 3) mark(axis.size, &AxisUses::isConvolvedAlone);
        }
    }

    void noteEnds() {
        for (const auto& [node, size] : inference_.timeAxes) {
            if (const SymbolId id = asSymbol(size)) uses_[id].isTime = true;
        }
        for (const Cause& cause : inference_.causes) {
            if (cause.role != AxisRole::Batch || cause.isElement || cause.index >= axesOf(cause.value).size()) continue;
            if (const SymbolId id = asSymbol(axesOf(cause.value)[cause.index].size)) uses_[id].isRecurrentBatch = true;
        }
        for (const Graph& graph : model_.graphs) {
            if (!graph.isEntry()) continue;
            for (const ValueId output : graph.outputs) {
                const SymbolId id = axesOf(output).empty() ? SymbolId() : asSymbol(axesOf(output)[0].size);
                if (id) uses_[id].leadsOutput = true;
            }
        }
        for (const ValueId input : inputs_) {
            for (const Dim& axis : axesOf(input) | std::views::drop(1)) mark(axis.size, &AxisUses::isOnLaterAxis);
        }
    }

    /// The axis of the height, if the input is an image.
    std::optional<std::size_t> heightAxisOf(ValueId input) const {
        const std::span<const Dim> axes = axesOf(input);
        if (!convolves_ || (axes.size() != 3 && axes.size() != 4)) return std::nullopt;
        const std::size_t first = axes.size() - 3;
        const auto isConvolved = [&](std::size_t axis) {
            const SymbolId id = asSymbol(axes[axis].size);
            return id && uses_[id].isConvolved && !uses_[id].isConvolvedAlone;
        };
        const auto isPlane = [&](std::size_t axis, const Dim& channels) {
            if (axes.size() == 4 && channels.is(3)) return true;
            if (isConvolved(axis) && isConvolved(axis + 1)) return true;
            // An image that is first resized by its contents may reach no convolution under its own names.
            return channels.is(3) && axis == 1 && asSymbol(axes[1].size) && asSymbol(axes[2].size);
        };
        const bool hasChannelsFirst = isPlane(first + 1, axes[first]);
        if (hasChannelsFirst == isPlane(first, axes.back())) return std::nullopt;
        return hasChannelsFirst ? first + 1 : first;
    }

    void findImage(ValueId input) {
        const std::optional<std::size_t> height = heightAxisOf(input);
        if (!height) return;
        const std::span<const Dim> axes = axesOf(input);
        if (axes.size() == 4) batched_.insert(input);
        if (axes[*height].size == axes[*height + 1].size) return; // the side of a square is neither
        give(asSymbol(axes[*height].size), SymbolRole::Height);
        give(asSymbol(axes[*height + 1].size), SymbolRole::Width);
    }

    void findSequences(ValueId input) {
        const std::span<const Dim> axes = axesOf(input);
        const std::string name = asciiLower(model_.values[input].label());
        const bool holdsTokens =
            axes.size() == 2 && isInteger(inference_.types[input].dtype) && mentionsAny(name, "input_ids token");
        const auto isDynamic = [](const Dim& axis) { return axis.size.isSymbolic(); };
        const bool isCache =
            axes.size() >= 3 && mentionsAny(name, "past") && std::ranges::count_if(axes.subspan(1), isDynamic) == 1;
        for (std::size_t axis = 0; axis < axes.size(); ++axis) {
            const SymbolId id = asSymbol(axes[axis].size);
            if (!id) continue;
            const bool isSequence = uses_[id].isAttended || uses_[id].isTime || (holdsTokens && axis == 1);
            if (isSequence) give(id, SymbolRole::Sequence);
            if (isSequence && axis == 1) batched_.insert(input);
            if (isCache && axis >= 2) give(id, SymbolRole::Past);
            if (uses_[id].isConvolvedAlone) give(id, SymbolRole::Length);
        }
    }

    void findMaskLength(ValueId input) {
        const std::span<const Dim> axes = axesOf(input);
        const bool isMask = mentionsAny(asciiLower(model_.values[input].label()), "attention_mask attn_mask");
        if (!isMask || axes.size() != 2 || !given_.contains(SymbolRole::Sequence)) return;
        give(asSymbol(axes[1].size), given_.contains(SymbolRole::Past) ? SymbolRole::Total : SymbolRole::Sequence);
        batched_.insert(input);
    }

    bool mayBeBatch(SymbolId id) const {
        return id && !uses_[id].isOnLaterAxis && !uses_[id].isPairedWithItself && !uses_[id].isConvolved;
    }

    void findBatches() {
        // An input that varies, but not along its first axis, is no batch of samples: a graph's edges, for one.
        const bool allMayBeBatched = std::ranges::all_of(inputs_, [&](ValueId input) {
            const std::span<const Dim> axes = axesOf(input);
            const auto isFixed = [](const Dim& axis) { return !axis.size.isSymbolic(); };
            return axes.size() != 2 || !isFixed(axes[0]) || isFixed(axes[1]);
        });
        for (const ValueId input : inputs_) {
            const std::span<const Dim> axes = axesOf(input);
            const SymbolId id = axes.size() < 2 ? SymbolId() : asSymbol(axes[0].size);
            if (!mayBeBatch(id)) continue;
            if (batched_.contains(input) || (uses_[id].leadsOutput && allMayBeBatched)) give(id, SymbolRole::Batch);
        }
        for (const SymbolId id : roles_.ids()) {
            if (uses_[id].isRecurrentBatch) give(id, SymbolRole::Batch);
        }
        for (const SymbolId id : roles_.ids()) {
            if (const SymbolId same = asSymbol(inference_.symbols[id].equals)) give(id, roles_[same]);
        }
    }

    const Model& model_;
    const Inference& inference_;
    std::vector<ValueId> inputs_;
    IdVector<SymbolId, AxisUses> uses_;
    SymbolRoles roles_;
    std::set<SymbolRole> given_;
    std::set<ValueId> batched_; ///< inputs of a kind whose first axis is the batch
    bool convolves_ = false;
};

std::string wordFor(SymbolRole role) {
    static constexpr auto kWords =
        std::to_array<std::string_view>({"", "batch", "height", "width", "seq", "past", "total", "length", "channels"});
    return std::string(kWords.at(static_cast<std::size_t>(role)));
}

/// "mask" for "attention_mask"; empty if the name ends in no short word.
std::string lastWordOf(std::string_view name) {
    constexpr std::size_t kLongestWord = 8;
    const auto isLetter = [](unsigned char c) { return std::isalpha(c) != 0; };
    const std::string word(std::ranges::find_if_not(name | std::views::reverse, isLetter).base(), name.end());
    return word.size() <= kLongestWord ? word : std::string();
}

} // namespace

SymbolRoles rolesOf(const Model& model, const Inference& inference) {
    return RoleFinder(model, inference).find();
}

bool isMadeUpName(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (stem.size() == name.size()) return false;
    const auto endsStem = [&](std::string_view end) { return stem.ends_with(end); };
    return hasWord("s unk__ unk_ dim dim_", stem) || std::ranges::any_of(words("_dim _dim_ _dynamic_axes_"), endsStem);
}

SymbolNames namesByRole(const Model& model, const Inference& inference, const SymbolRoles& roles) {
    SymbolNames shown = inference.displayNames();
    UniqueNames taken;
    for (const SymbolId id : shown.ids()) {
        taken.take(inference.names[id]);
        taken.take(inference.symbols[id].label);
    }
    for (const SymbolId id : shown.ids()) {
        if (roles[id] == SymbolRole::Unclear || !isMadeUpName(shown[id])) continue;
        const std::string word = wordFor(roles[id]);
        const ValueId input = inference.symbols[id].input;
        const std::string owner = input ? lastWordOf(model.values[input].label()) : "";
        if (taken.take(word)) {
            shown[id] = word;
        } else {
            shown[id] = taken.make(owner.empty() ? word : joined({owner, word}, "_"));
        }
    }
    return shown;
}

std::string withNamesReplaced(std::string_view text, const NameChanges& changes) {
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::string result;
    while (!text.empty()) {
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, isInWord) - text.begin());
        const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
        const auto change = changes.find(word);
        result += change == changes.end() ? word : std::string_view(change->second);
        text.remove_prefix(word.size());
    }
    return result;
}

NameChanges madeUpToShown(const Inference& inference, const SymbolNames& shown) {
    NameChanges changes;
    for (const SymbolId id : shown.ids()) {
        const std::string& own = inference.names[id];
        if (isMadeUpName(own) && shown[id] != own) changes.emplace(own, shown[id]);
    }
    return changes;
}

} // namespace shapescope
