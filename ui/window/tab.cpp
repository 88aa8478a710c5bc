#include "ui/window/tab.h"

#include "core/formats/catalogue.h"

#include "core/base/text.h"
#include "core/formats/formats.h"
#include "ui/render/text.h"
#include "ui/state/job.h"
#include "ui/state/paths.h"
#include "ui/state/session.h"
#include "ui/window/selection_menu.h"

namespace shapescope {
namespace {

bool meets(const ShownModel& shown, Needs needs) {
    if (!shown.isLoaded()) return needs == Needs::Model || needs == Needs::Graph;
    switch (needs) {
        case Needs::Graph:
            return !shown.model().holdsOnlyWeights();
        case Needs::Blocks:
            return shown.outline().blocks.size() > 1 && !shown.model().holdsOnlyWeights();
        case Needs::Symbols:
            return std::ranges::any_of(shown.inference().symbols, &Symbol::used);
        case Needs::Quantisation:
            return shown.view()->dequantises;
        case Needs::MemoryPlan:
            return flavourOf(shown.model().format).runtimePlansArena ||
                   std::ranges::any_of(shown.model().graphs,
                                       [](const Graph& graph) { return !graph.plan.tensors.empty(); });
        case Needs::Inputs:
            return hasInputs(shown);
        case Needs::DynamicInputs:
            return hasDynamicInputs(shown);
        default:
            return true;
    }
}

} // namespace

bool Tab::has(Needs needs) const {
    if (needs == Needs::Nothing) return true;
    const QList<Session*> sessions = findChildren<Session*>(Qt::FindDirectChildrenOnly);
    if (needs == Needs::SidePanels) return sessions.size() == 1;
    return std::ranges::any_of(sessions, [&](const Session* session) { return meets(session->shown(), needs); });
}

void Tab::offer(Command command, std::function<void()> action, std::function<bool()> applies) {
    offers_[command] = {std::move(action), std::move(applies)};
}

bool Tab::canRun(Command command) const {
    const auto found = offers_.find(command);
    if (found == offers_.end()) return false;
    return !found->second.applies || found->second.applies();
}

void Tab::run(Command command) {
    if (canRun(command)) offers_.at(command).action();
}

bool Tab::isBusy() const {
    return std::ranges::any_of(findChildren<Job*>(), &Job::isRunning);
}

void Tab::cancelJobs() {
    for (Job* job : findChildren<Job*>()) job->cancel();
}

QString tabTitle(const QString& path) {
    return qt(printable(shortened(modelTitle(toPath(path)), 48)));
}

} // namespace shapescope
