#include "core/infer/dim.h"

#include <algorithm>

namespace shapescope {

Dim Dim::because(Reason why) const {
    Dim result = *this;
    result.reason = why;
    return result;
}

Dim derived(Expr size, const Dim& a, const Dim& b) {
    // There is room for three sources; a symbolic operand explains more than a constant one.
    const bool swapped = b.size.isSymbolic() && !a.size.isSymbolic();
    Dim result = swapped ? b : a;
    for (const CauseId source : (swapped ? a : b).from) {
        auto* slot = std::ranges::find_if(result.from, [&](CauseId taken) { return !taken || taken == source; });
        if (slot != result.from.end() && source) *slot = source;
    }
    const bool unchanged = size.known() && result.size == size && !result.from[1];
    result.size = size;
    if (!unchanged && result.from[0]) result.reason = Reason::Arithmetic;
    return result;
}

Dim operator+(const Dim& a, const Dim& b) {
    return derived(a.size + b.size, a, b);
}

Dim operator-(const Dim& a, const Dim& b) {
    return derived(a.size - b.size, a, b);
}

Dim operator*(const Dim& a, const Dim& b) {
    return derived(a.size * b.size, a, b);
}

Dim floorDiv(const Dim& a, const Dim& b) {
    return derived(floorDiv(a.size, b.size), a, b);
}

Dim ceilDiv(const Dim& a, const Dim& b) {
    return derived(ceilDiv(a.size, b.size), a, b);
}

Dim minOf(const Dim& a, const Dim& b) {
    return derived(minOf(a.size, b.size), a, b);
}

Dim maxOf(const Dim& a, const Dim& b) {
    return derived(maxOf(a.size, b.size), a, b);
}

Dim product(std::span<const Dim> dims) {
    if (dims.empty()) return 1;
    Dim result = dims.front();
    for (const Dim& dim : dims.subspan(1)) result = result * dim;
    return result;
}

std::optional<std::vector<Int>> constantsOf(std::span<const Dim> dims) {
    std::vector<Int> sizes;
    sizes.reserve(dims.size());
    for (const Dim& dim : dims) {
        const MaybeInt size = dim.constant();
        if (!size) return std::nullopt;
        sizes.push_back(*size);
    }
    return sizes;
}

Shape shapeOf(std::span<const Int> sizes) {
    return {sizes.begin(), sizes.end()};
}

} // namespace shapescope
