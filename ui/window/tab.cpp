#include "ui/window/tab.h"

#include "core/base/text.h"
#include "core/formats/formats.h"
#include "ui/render/text.h"
#include "ui/state/job.h"
#include "ui/state/paths.h"

namespace shapescope {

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
