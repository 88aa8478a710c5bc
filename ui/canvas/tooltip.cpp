#include "ui/canvas/tooltip.h"

#include "core/base/text.h"
#include "ui/render/rich_text.h"

namespace shapescope {

QString tooltipFor(const ShownModel& shown, const Appearance& appearance, const Selection& selection) {
    constexpr std::size_t kLongestName = 120;
    if (selection.empty()) return {};
    QString detail = "Double-click to open or close";
    if (selection.node) {
        const Operator* op = shown.inference().nodes[selection.node].op;
        detail = op                                             ? html(op->summary)
                 : shown.model().nodes[selection.node].function ? "Calls a function of this model."
                                                                : "An unknown operator.";
    } else if (selection.value) {
        const TensorType& type = shown.inference().types[selection.value];
        detail = html(TypeWriter(shown.names(), &shown.document().shortForms()).type(type), *appearance.theme);
        if (const MaybeInt bytes = appearance.binding.bytes(type))
            detail += (type.isUpperBound ? " · at most " : " · ") + html(humanBytes(*bytes));
        if (!type.isComplete() && type.gap)
            detail += "<br>Unknown: " + html(printable(shown.inference().gaps[type.gap].reason));
    }
    return "<p style='white-space:pre'><b>" + html(printable(shortened(shown.nameOf(selection), kLongestName))) +
           "</b><br>" + detail + "</p>";
}

} // namespace shapescope
