#pragma once

#include <QMenu>

#include "core/compare/change_list.h"
#include "core/compare/report.h"
#include "ui/state/shown_model.h"

class QLabel;
class QTextBrowser;

namespace shapescope {

/// The changes between two models, the ways to step through them, and below them both models' figures.
class ChangesPanel : public QWidget {
    Q_OBJECT

public:
    /// `first` is the model that the changes start from.
    ChangesPanel(const ShownModel& first, const Preferences& preferences, QWidget* parent);

    void setChanges(std::string verdict, std::vector<ListedChange> changes);
    void setContrasts(std::vector<Contrast> contrasts, bool areAtExamples);
    bool hasChanges() const { return !changes_.empty(); }

    /// To the next kind of change, or with -1 the one before.
    void step(int direction);
    /// To another place that has the current change.
    void stepWithin(int direction);

Q_SIGNALS:
    void placeChosen(const shapescope::ChangedPlace& place);
    /// For the entries about what a change stands for.
    void menuWanted(QMenu* menu, const shapescope::ChangedPlace& place);
    void byValueToggled(bool byValue);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeRepeats();
    void follow(const QUrl& url);
    void goTo(std::size_t change, std::size_t place);
    void present();

    const ShownModel& first_;
    const Preferences& preferences_;
    std::string verdict_;
    std::vector<ListedChange> changes_;
    std::vector<Contrast> contrasts_;
    bool areAtExamples_ = false;
    std::optional<std::size_t> current_;
    std::size_t place_ = 0;
    std::size_t listed_ = 0; ///< how many changes the page has
    QTextBrowser* page_;
    QLabel* position_;
    QWidget* repeats_ = nullptr;
    QWidget* steps_;
};

} // namespace shapescope
