#include <fmt/format.h>

#include "core/base/text.h"
#include "ui/panels/inspector_page.h"

namespace shapescope {

void addMeasured(InspectorPage& page, NodeId node) {
    const ShownModel& shown = page.shown();
    if (!shown.measurements()) return;
    std::vector<std::pair<std::string, std::string>> facts;
    MaybeInt before;
    for (const MetricPtr& metric : shown.measurements()->metrics) {
        const MaybeInt amount = metric->ofNode(shown.model(), shown.inference(), page.binding, node);
        const MaybeInt rate = metric->isRate ? perSecond(amount, before) : std::nullopt;
        if (rate) facts.emplace_back("speed", humanMacs(*rate) + "/s");
        if (amount && !metric->isRate) facts.emplace_back(metric->name, metric->text(*amount));
        before = amount;
    }
    for (const Measurements::Note& note : shown.measurements()->notes) {
        if (note.texts.contains(node)) facts.emplace_back(note.heading, note.texts.at(node));
    }
    if (!facts.empty()) page.heading("Measured");
    for (const auto& [topic, text] : facts)
        page.fact(asciiLower(topic), page.name(text, page.width(), page.theme().text));
}

void addRecorded(InspectorPage& page, ValueId value) {
    if (!page.shown().measurements()) return;
    const auto& recordings = page.shown().measurements()->recordings;
    for (std::size_t run = 0; run < recordings.size(); ++run) {
        const Recording::Tensor* tensor = recordings[run]->of(value);
        if (!tensor) continue;
        page.heading(recordings.size() == 1 ? "Recorded" : fmt::format("Recording {}", run + 1));
        if (tensor->finite > 0) {
            page.fact("range", page.code(fmt::format("{:.4g} … {:.4g}", tensor->min, tensor->max)));
            page.fact("mean", page.code(fmt::format("{:.4g}", tensor->mean)));
        }
        for (const auto& [topic, count] : {std::pair{"NaN", tensor->nans}, {"infinite", tensor->infinities}}) {
            if (count > 0) page.fact(topic, page.tinted(withThousands(count), page.theme().error));
        }
        if (run + 1 == recordings.size()) page.actions({page.action("values", 0, "Show the values")});
    }
}

} // namespace shapescope
