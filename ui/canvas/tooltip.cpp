#include "ui/canvas/tooltip.h"

#include "core/base/text.h"
#include "ui/render/rich_text.h"

namespace shapescope {

QString tooltipFor(const Session& session, const Selection& selection) {
    constexpr std::size_t kLongestName = 120;
    if (selection.empty()) return {};
    QString detail = "Double-click to open or close";
    if (selection.node) {
        const Operator* op = session.inference().nodes[selection.node].op;
        detail = op                                               ? html(op->summary)
                 : session.model().nodes[selection.node].function ? "Calls a function of this model."
                                                                  : "An unknown operator.";
    } else if (selection.value) {
        const TensorType& type = session.inference().types[selection.value];
        detail = html(TypeWriter(session.names()).type(type), session.preferences().theme());
        if (const MaybeInt bytes = session.binding().bytes(type))
            detail += (type.isUpperBound ? " · at most " : " · ") + html(humanBytes(*bytes));
        if (!type.isComplete() && type.gap)
            detail += "<br>Unknown: " + html(printable(session.inference().gaps[type.gap].reason));
    }
    return "<p style='white-space:pre'><b>" + html(printable(shortened(session.nameOf(selection), kLongestName))) +
           "</b><br>" + detail + "</p>";
}

} // namespace shapescope
