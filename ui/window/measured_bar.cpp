#include "ui/window/measured_bar.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QToolButton>

#include "core/base/text.h"
#include "ui/render/rich_text.h"

namespace shapescope {

MeasuredBar::MeasuredBar(Session& session)
    : session_(session), summary_(new QLabel), amiss_(new QToolButton), colours_(new QComboBox) {
    setObjectName("measured");
    summary_->setObjectName("measuredSummary");
    summary_->setTextFormat(Qt::PlainText);
    summary_->setWordWrap(true);
    summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    colours_->setObjectName("measuredColours");
    colours_->setAccessibleName("Colour by a measurement");
    colours_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    amiss_->setText("Go there");
    auto* remove = new QToolButton;
    remove->setText("Remove");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 8, 4);
    layout->setSpacing(10);
    for (QWidget* part : std::initializer_list<QWidget*>{summary_, amiss_, colours_, remove})
        layout->addWidget(part, part == summary_ ? 1 : 0);
    for (QToolButton* link : {amiss_, remove}) link->setObjectName("link");
    hide();

    connect(remove, &QToolButton::clicked, &session, &Session::removeMeasurements);
    connect(amiss_, &QToolButton::clicked, this,
            [this] { session_.reveal({.value = session_.shown().measurements()->firstAmiss}); });
    connect(colours_, &QComboBox::activated, this,
            [this](int index) { session_.look().colourBy(choices_.at(static_cast<std::size_t>(index))); });
    connect(&session.shown(), &ShownModel::documentChanged, this, &MeasuredBar::followMeasurements);
    connect(&session.look(), &Look::recoloured, this, &MeasuredBar::showColour);
}

void MeasuredBar::followMeasurements() {
    const Measurements* measured = session_.shown().measurements();
    setVisible(measured != nullptr);
    if (!measured || std::exchange(shown_, session_.shown().view()->measurements).lock().get() == measured) return;
    summary_->setText(qt(printable(joined(measured->summaries, " "))));
    QStringList files;
    for (const std::filesystem::path& file : measured->files) files += html(printable(file.string()));
    summary_->setToolTip("<p style='white-space:pre'>" + files.join('\n') + "</p>");
    amiss_->setVisible(static_cast<bool>(measured->firstAmiss));
    choices_ = measured->metrics;
    std::erase_if(choices_, [](const MetricPtr& metric) { return metric->isRate; });
    choices_.emplace_back();
    listColours();
}

void MeasuredBar::addComparison(MetricPtr errors) {
    // The comparison says where the runs part, and the canvas needs the room.
    const Measurements* measured = session_.shown().measurements();
    if (measured && !measured->summaries.empty()) summary_->setText(qt(printable(measured->summaries.front())));
    amiss_->hide();
    std::erase_if(choices_, [&](const MetricPtr& each) { return each && each->name == errors->name; });
    choices_.insert(choices_.begin(), errors);
    session_.look().colourBy(std::move(errors));
    listColours();
}

void MeasuredBar::listColours() {
    colours_->clear();
    for (const MetricPtr& metric : choices_)
        colours_->addItem(metric ? qt(printable(shortened(metric->name, 28))) : "Usual colours");
    showColour();
}

void MeasuredBar::showColour() {
    colours_->setCurrentIndex(
        static_cast<int>(std::ranges::find(choices_, session_.look().measuredColours()) - choices_.begin()));
}

} // namespace shapescope
