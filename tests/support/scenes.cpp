#include "tests/support/scenes.h"

namespace shapescope::test {

std::unique_ptr<SceneBuilder> builderFor(const std::shared_ptr<const Document>& document, const FoldOptions& options,
                                         const Display& display) {
    auto outline = std::make_shared<const Outline>(
        makeOutline(document->model(), document->inference(), Model::kMainGraph, options));
    return std::make_unique<SceneBuilder>(
        std::make_shared<const SceneSource>(
            SceneSource{document, std::move(outline), display, document->inference().names}),
        [](std::string_view text, Font) { return 7.0 * static_cast<double>(text.size()); });
}

int crossingsIn(const Level& level) {
    int count = 0;
    // All the segments of a band bend over the same heights, so two cross exactly if they swap sides.
    for (const Band& band : level.arrangement->bands) {
        for (const Segment& a : band.segments) {
            for (const Segment& b : band.segments)
                count += a.from.x < b.from.x - 0.01 && a.to.x > b.to.x + 0.01 ? 1 : 0;
        }
    }
    for (const auto& inner : level.inner) count += inner ? crossingsIn(*inner) : 0;
    return count;
}

} // namespace shapescope::test
