#include "ui/panels/changes_panel.h"

#include <fmt/format.h>
#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollBar>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/canvas/context_menu.h"
#include "ui/panels/comparison_page.h"

namespace shapescope {
namespace {

constexpr std::size_t kChangesAtFirst = 8; // so that the figures below them are in view too
constexpr std::size_t kMoreChanges = 100;

std::size_t wrappedStep(std::size_t from, int direction, std::size_t count) {
    return (direction > 0 ? from + 1 : from + count - 1) % count;
}

} // namespace

ChangesPanel::ChangesPanel(const ShownModel& first, const Preferences& preferences, QWidget* parent)
    : QWidget(parent),
      first_(first),
      preferences_(preferences),
      page_(new QTextBrowser),
      position_(new QLabel),
      steps_(new QWidget) {
    setObjectName("changes");
    page_->setObjectName("comparison");
    page_->setAccessibleName("Comparison");
    page_->setOpenLinks(false);
    page_->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    page_->document()->setDocumentMargin(12);
    position_->setObjectName("muted");
    position_->setTextFormat(Qt::PlainText);
    position_->setWordWrap(true);
    auto* buttons = new QHBoxLayout(steps_);
    buttons->setContentsMargins({});
    for (const int direction : {-1, 1}) {
        auto* button = new QPushButton(direction < 0 ? "Previous" : "Next change");
        button->setToolTip(direction < 0 ? "Shift+F7" : "F7");
        buttons->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, direction] { step(direction); });
    }
    auto* byValue = new QCheckBox("Compare weights by value");
    byValue->setObjectName("byValue");
    repeats_ = makeRepeats();
    auto* controls = new QVBoxLayout;
    controls->setContentsMargins(12, 4, 12, 10);
    controls->setSpacing(6);
    for (QWidget* each : std::initializer_list<QWidget*>{position_, repeats_, steps_, byValue})
        controls->addWidget(each);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(page_, 1);
    layout->addLayout(controls);
    setChanges({}, {});

    connect(byValue, &QCheckBox::toggled, this, &ChangesPanel::byValueToggled);
    connect(page_, &QTextBrowser::anchorClicked, this, &ChangesPanel::follow, Qt::QueuedConnection);
    connect(&preferences, &Preferences::optionsChanged, this, &ChangesPanel::present);
    addLinkMenus(*page_, [this](QMenu& menu, const QUrl& url) {
        const auto change = static_cast<std::size_t>(url.path().toULongLong());
        if (url.scheme() != "change" || change >= changes_.size()) return;
        Q_EMIT menuWanted(&menu, changes_[change].places[change == current_ ? place_ : 0]);
    });
}

QWidget* ChangesPanel::makeRepeats() {
    auto* holder = new QWidget;
    holder->setObjectName("places");
    auto* row = new QHBoxLayout(holder);
    row->setContentsMargins({});
    for (const int direction : {-1, 1}) {
        auto* button = new QToolButton;
        button->setObjectName("link");
        button->setText(direction < 0 ? "‹ Previous place" : "Next place ›");
        row->addWidget(button, 0, direction < 0 ? Qt::AlignLeft : Qt::AlignRight);
        connect(button, &QToolButton::clicked, this, [this, direction] { stepWithin(direction); });
    }
    return holder;
}

void ChangesPanel::setChanges(std::string verdict, std::vector<ListedChange> changes) {
    verdict_ = std::move(verdict);
    changes_ = std::move(changes);
    current_.reset();
    listed_ = kChangesAtFirst;
    position_->hide();
    repeats_->hide();
    steps_->setVisible(hasChanges());
    present();
}

void ChangesPanel::setContrasts(std::vector<Contrast> contrasts, bool areAtExamples) {
    areAtExamples_ = areAtExamples;
    contrasts_ = std::move(contrasts);
    present();
}

void ChangesPanel::showEvent(QShowEvent* event) {
    present();
    QWidget::showEvent(event);
}

void ChangesPanel::present() {
    if (!isVisible() || !first_.isLoaded()) return;
    Page page(first_, preferences_.theme());
    page.title(verdict_);
    addChanges(page, changes_, listed_, current_);
    addContrasts(page, contrasts_, areAtExamples_);
    const int position = page_->verticalScrollBar()->value();
    page_->setHtml(page.finish());
    page_->verticalScrollBar()->setValue(position);
}

void ChangesPanel::follow(const QUrl& url) {
    const auto change = static_cast<std::size_t>(url.path().toULongLong());
    if (url.scheme() == "more") {
        listed_ += kMoreChanges;
        present();
    } else if (change == current_) {
        stepWithin(1);
    } else if (change < changes_.size()) {
        goTo(change, 0);
    }
}

void ChangesPanel::step(int direction) {
    if (changes_.empty()) return;
    const std::size_t from = current_.value_or(direction > 0 ? changes_.size() - 1 : 0);
    goTo(wrappedStep(from, direction, changes_.size()), 0);
    if (current_ >= kChangesAtFirst) {
        page_->scrollToAnchor("current");
    } else {
        page_->verticalScrollBar()->setValue(0);
    }
}

void ChangesPanel::stepWithin(int direction) {
    if (current_) goTo(*current_, wrappedStep(place_, direction, changes_[*current_].places.size()));
}

void ChangesPanel::goTo(std::size_t change, std::size_t place) {
    const std::vector<ChangedPlace>& places = changes_[change].places;
    current_ = change;
    place_ = place;
    // One step back from the first is the last, and listing all that lie between could take long.
    if (change < listed_ + kMoreChanges) listed_ = std::max(listed_, change + 1);
    std::string text = fmt::format("Change {} of {}", change + 1, withThousands(std::ssize(changes_)));
    if (places.size() > 1) text += fmt::format(", place {} of {}", place + 1, withThousands(std::ssize(places)));
    const std::string& detail = change < listed_ ? places[place].detail : changes_[change].headline;
    if (!detail.empty()) text += ": " + printable(shortened(detail, 200));
    position_->setText(qt(text));
    position_->show();
    repeats_->setVisible(places.size() > 1);
    present();
    Q_EMIT placeChosen(places[place]);
}

} // namespace shapescope
