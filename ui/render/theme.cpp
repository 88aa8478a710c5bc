#include "ui/render/theme.h"

#include <array>

namespace shapescope {
namespace {

/// For a light surface and for a dark one.
using Pair = std::array<QRgb, 2>;

Pair dtypeColors(DType dtype) {
    const DTypeInfo& info = infoOf(dtype);
    if (dtype == DType::Float32) return {0xb45309, 0xf0b060};
    if (dtype == DType::Float16) return {0x2563eb, 0x7db0ff};
    if (dtype == DType::BFloat16) return {0x4f46e5, 0xa5a0ff};
    if (info.kind == DTypeClass::Float) return info.bits > 32 ? Pair{0xbe123c, 0xfb8a9c} : Pair{0x0e7490, 0x5fd4ea};
    if (info.kind == DTypeClass::Bool) return {0xa21caf, 0xe79bf2};
    if (info.bits > 0 && info.bits <= 16) return {0x15803d, 0x74d99a};
    return isInteger(dtype) ? Pair{0x5b677a, 0x9aa7ba} : Pair{0x78716c, 0xb0a9a3};
}

} // namespace

QColor mixed(const QColor& from, const QColor& to, double share) {
    const auto channel = [&](int a, int b) { return qRound(a + (b - a) * share); };
    return {channel(from.red(), to.red()), channel(from.green(), to.green()), channel(from.blue(), to.blue())};
}

const Theme& Theme::of(bool dark) {
    // clang-format off
    //                        canvas    panel     field     border    text      muted     accent    selected
    //                        wire      card      block     its edge  warning   error
    static const Theme kLight{false,
                              0xfcfcfd, 0xf5f6f8, 0xffffff, 0xd9dde4, 0x1a202c, 0x667085, 0x2563eb, 0xdde7fb,
                              0x8691a6, 0xffffff, 0xecf0f8, 0xa9b6cf, 0xb45309, 0xc62828};
    static const Theme kDark{true,
                              0x14171c, 0x1b1f26, 0x242933, 0x333a47, 0xe4e8ef, 0x939db0, 0x6ea2ff, 0x28395a,
                              0x69758b, 0x222731, 0x262e3d, 0x4b5976, 0xf0b060, 0xff8585};
    // clang-format on
    return dark ? kDark : kLight;
}

QColor Theme::openBlock(int depth) const {
    return mixed(canvas, blockBorder, depth % 2 == 1 ? 0.13 : 0.04);
}

QColor Theme::symbol(SymbolId id) const {
    static constexpr auto kColors = std::to_array<Pair>({{0xc2410c, 0xff9a62},
                                                         {0x0f766e, 0x4fd8c4},
                                                         {0x7c3aed, 0xbfa0ff},
                                                         {0xbe185d, 0xff8fc0},
                                                         {0x0369a1, 0x6cc6ff},
                                                         {0x4d7c0f, 0xb0dc64},
                                                         {0x92600a, 0xe8ca58}});
    return kColors.at(id.index() % kColors.size()).at(dark ? 1 : 0);
}

QColor Theme::of(const Span& span) const {
    switch (span.style) {
        case Span::Style::Plain:
            return text;
        case Span::Style::Muted:
            return muted;
        case Span::Style::Bound:
            return warning;
        case Span::Style::Unknown:
            return error;
        case Span::Style::DType:
            return dtypeColors(span.dtype).at(dark ? 1 : 0);
        case Span::Style::Symbol:
            return symbol(span.symbol);
    }
    return text;
}

QColor Theme::header(Family family) const {
    static constexpr std::array<QRgb, 15> kByFamily{0x6b7280, 0x31558d, 0x2f62a8, 0x4b4ba0, 0x28638a,
                                                    0x9a5a3a, 0x2b7574, 0x3f7791, 0x7d6a2e, 0x545f73,
                                                    0x4a7c59, 0x66793a, 0x6b5b95, 0x97426b, 0x7a6a5f};
    return QColor(kByFamily.at(static_cast<std::size_t>(family))).lighter(dark ? 106 : 100);
}

QColor Theme::header(DType dtype) const {
    return mixed(dtypeColors(dtype)[0], 0x4a5568, dark ? 0.25 : 0.15);
}

QColor Theme::quiet(const QColor& fill) const {
    return mixed(card, fill, dark ? 0.3 : 0.16);
}

QColor Theme::heat(std::size_t level) const {
    static constexpr std::array<QRgb, 5> kByLevel{0x3f5f8a, 0x2b7574, 0x7d7a22, 0xb4551f, 0xb3202c};
    return QColor(kByLevel.at(level)).lighter(dark ? 106 : 100);
}

QColor Theme::header(Dynamism dynamism) const {
    const QColor color = dynamism == Dynamism::Static ? 0x545f73 : dynamism == Dynamism::Bounded ? 0x2b7574 : 0xb4551f;
    return color.lighter(dark ? 106 : 100);
}

} // namespace shapescope
