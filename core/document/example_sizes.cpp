#include <algorithm>
#include <bit>

#include "core/document/size_guide.h"
#include "core/findings/feasible.h"

// The symbols get their sizes one after another, each the nearest to its usual one that fits those before it. Where
// none fits, an earlier example that shares a constraint with it is moved too.

namespace shapescope {

class SizeGuide::Chooser {
public:
    Chooser(const SizeGuide& guide, const SymbolValues& chosen)
        : guide_(guide),
          inference_(guide.inference_),
          values_(inference_.symbols.size()),
          isExample_(inference_.symbols.size(), false) {
        for (const SymbolId id : guide.order_) {
            const auto found = chosen.find(inference_.names[id]);
            if (found == chosen.end()) continue;
            values_[id] = found->second;
            sizeByRole_.try_emplace(guide.roles_[id], found->second);
        }
    }

    SymbolValues choose() {
        SymbolValues examples;
        for (const SymbolId id : guide_.order_) {
            if (!values_[id]) place(id);
        }
        for (const SymbolId id : guide_.order_) {
            if (isExample_[id]) examples.emplace(inference_.names[id], values_[id].value_or(0));
        }
        return examples;
    }

private:
    Int usualSize(SymbolId id) const {
        constexpr Int kImageSide = 224;
        constexpr Int kTokens = 128;
        constexpr Int kSecondOfSound = 16000;
        constexpr Int kSome = 32;
        constexpr Int kUsualContext = 4096;
        if (id == guide_.context_) return std::min(guide_.longestContext_, kUsualContext);
        const Symbol& symbol = inference_.symbols[id];
        const Shape axes = symbol.input ? inference_.types[symbol.input].shape.value_or(Shape()) : Shape();
        const auto isWide = [](const Dim& axis) { return axis.constant() > 2; };
        const auto sizeOf = [&](SymbolRole role, Int usual) {
            const auto found = sizeByRole_.find(role);
            return found == sizeByRole_.end() ? usual : found->second;
        };
        switch (guide_.roles_[id]) {
            case SymbolRole::Batch:
                return sizeOf(SymbolRole::Batch, 1);
            case SymbolRole::Height:
            case SymbolRole::Width:
                return sizeOf(guide_.roles_[id], kImageSide);
            case SymbolRole::Sequence:
                return sizeOf(SymbolRole::Sequence, kTokens);
            case SymbolRole::Past:
                return sizeOf(SymbolRole::Past, kSome);
            case SymbolRole::Total:
                return checkedAdd(sizeOf(SymbolRole::Sequence, kTokens), sizeOf(SymbolRole::Past, 0)).value_or(kTokens);
            case SymbolRole::Length:
                if (std::ranges::any_of(axes, isWide)) return kTokens;
                if (symbol.range.max >= kSecondOfSound) return kSecondOfSound;
                // A model that takes sound in short pieces nearly always takes a power of two.
                return static_cast<Int>(std::bit_floor(static_cast<std::uint64_t>(symbol.range.max)));
            case SymbolRole::Channels:
                return 3;
            case SymbolRole::Unclear:
                break;
        }
        // A list of integers beside a batch usually has one for each sample, such as its length.
        if (axes.size() == 1 && isInteger(inference_.types[symbol.input].dtype))
            return sizeOf(SymbolRole::Batch, kSome);
        if (axes.size() >= 3 && asSymbol(axes[0].size) == id) return 1;
        return axes.size() == 2 || axes.size() == 3 ? kTokens : kSome;
    }

    Int wantedSize(SymbolId id) const {
        const Symbol& symbol = inference_.symbols[id];
        if (const MaybeInt forced = evaluate(symbol.equals, values_)) return *forced;
        return symbol.example ? *symbol.example : usualSize(id);
    }

    void place(SymbolId id) {
        MaybeInt size = placeOnFixedArea(id);
        if (!size) size = search_.nearest(id, wantedSize(id), guide_.demands_[id].all);
        for (const SymbolId partner : size ? std::vector<SymbolId>() : partnersOf(id)) {
            if (!size) size = placeWith(id, partner);
        }
        if (!size) return;
        values_[id] = size;
        isExample_[id] = true;
        sizeByRole_.try_emplace(guide_.roles_[id], *size);
    }

    /// The examples that share a constraint with the symbol, the latest first.
    std::vector<SymbolId> partnersOf(SymbolId id) const {
        if (search_.isSpent()) return {};
        std::set<SymbolId> partners;
        for (const Constraint* each : guide_.demands_[id].all) {
            for (const SymbolId other : findings::symbolsIn(*each)) {
                if (isExample_[other]) partners.insert(other);
            }
        }
        return {partners.rbegin(), partners.rend()};
    }

    /// For the width of an image whose area the graph fixes: moves the height to make it as square as it can be.
    MaybeInt placeOnFixedArea(SymbolId width) {
        if (guide_.roles_[width] != SymbolRole::Width || inference_.symbols[width].example) return std::nullopt;
        for (const Constraint* each : guide_.demands_[width].shared) {
            if (each->kind != Constraint::Kind::Equal || (!each->a.constant() && !each->b.constant())) continue;
            for (const SymbolId other : findings::symbolsIn(*each)) {
                if (isExample_[other] && guide_.roles_[other] == SymbolRole::Height)
                    return placeSquarest(width, other, *each);
            }
        }
        return std::nullopt;
    }

    MaybeInt placeSquarest(SymbolId width, SymbolId height, const Constraint& area) {
        using Way = findings::SizeSearch::Way;
        constexpr Int kLargestSide = 2048;
        const Expr product = area.a.constant() ? area.b.size : area.a.size;
        const Int target = area.a.constant().value_or(area.b.constant().value_or(0));
        const findings::ConstraintList& own = guide_.demands_[width].all;
        MaybeInt bestHeight = values_[height];
        MaybeInt bestWidth;
        for (Int side = 1; side <= kLargestSide && !search_.isSpent(); ++side) {
            if (bestWidth && side > *bestWidth) break;
            values_[height] = side;
            if (!search_.works(height, side, guide_.demands_[height].all)) continue;
            const MaybeInt least = solveFor(width, product, target, values_);
            const MaybeInt found = least ? search_.next(width, *least, Way::Up, own) : std::nullopt;
            // Of the heights that give one width, the first is not the roundest; that is found below.
            if (!found || found == bestWidth || (bestWidth && side > *found)) continue;
            bestHeight = side;
            bestWidth = found;
        }
        values_[height] = bestHeight;
        if (!bestWidth) return std::nullopt;
        values_[width] = bestWidth;
        if (const MaybeInt round = search_.next(height, *bestHeight, Way::Up, guide_.demands_[height].all))
            values_[height] = round;
        values_[width].reset();
        return bestWidth;
    }

    /// Moves the partner so that the symbol has a size, and gives that size.
    MaybeInt placeWith(SymbolId id, SymbolId partner) {
        const MaybeInt before = values_[partner];
        const findings::ConstraintList& own = guide_.demands_[id].all;
        const findings::ConstraintList& partners = guide_.demands_[partner].all;
        for (const Int size : {wantedSize(id), std::max<Int>(inference_.symbols[id].range.min, 0)}) {
            values_[id] = size;
            values_[partner] = search_.nearest(partner, before.value_or(1), partners);
            values_[id].reset();
            if (values_[partner] && search_.works(id, size, own)) return size;
        }
        values_[partner] = before;
        return std::nullopt;
    }

    const SizeGuide& guide_;
    const Inference& inference_;
    findings::TrialValues values_;
    IdVector<SymbolId, bool> isExample_;
    std::map<SymbolRole, Int> sizeByRole_; ///< of the first symbol that has one
    findings::SizeSearch search_{inference_, values_};
};

SymbolValues SizeGuide::examples(const SymbolValues& chosen) const {
    return Chooser(*this, chosen).choose();
}

} // namespace shapescope
