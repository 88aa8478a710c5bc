#include "ui/window/welcome.h"

#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>

#include "core/formats/catalogue.h"
#include "ui/render/text.h"
#include "ui/window/examples.h"

namespace shapescope {
namespace {

QLabel* styledLabel(const QString& text, const QString& role) {
    auto* label = new QLabel(text);
    label->setObjectName(role);
    return label;
}

QToolButton* linkButton(QString text) {
    auto* button = new QToolButton;
    button->setObjectName("link");
    button->setText(text.replace("&", "&&"));
    return button;
}

} // namespace

Welcome::Welcome(Preferences& preferences) : preferences_(preferences), recent_(new QVBoxLayout) {
    auto* zone = new QFrame;
    zone->setObjectName("dropZone");
    zone->setFixedWidth(560);
    auto* browse = new QPushButton("Open a model…");
    auto* invitation = new QVBoxLayout(zone);
    invitation->setContentsMargins(32, 48, 32, 48);
    invitation->setSpacing(12);
    QLabel* formats = styledLabel(QString::fromStdString(formatTitles("or")), "muted");
    formats->setWordWrap(true);
    formats->setAlignment(Qt::AlignHCenter);
    invitation->addWidget(styledLabel("Drop a model here", "invitation"), 0, Qt::AlignHCenter);
    invitation->addWidget(formats);
    invitation->addWidget(browse, 0, Qt::AlignHCenter);
    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    column->addStretch(2);
    column->addWidget(zone);
    column->addSpacing(24);
    column->addWidget(styledLabel("EXAMPLES", "heading"));
    for (const Example& example : examples()) {
        QToolButton* button = linkButton(example.title);
        column->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, &example] { Q_EMIT exampleRequested(example.name); });
    }
    column->addSpacing(16);
    column->addWidget(styledLabel("FROM PYTHON", "heading"));
    QLabel* calls = styledLabel(
        "import shapescope\n"
        "shapescope.show(model, inputs)        # the graph\n"
        "shapescope.measure(model, inputs)     # where the time goes\n"
        "shapescope.compare_runs(a, b, inputs) # where outputs part",
        "pythonCalls");
    calls->setFont(fontFor(Font::Mono));
    calls->setTextInteractionFlags(Qt::TextSelectableByMouse);
    column->addWidget(calls);
    column->addWidget(styledLabel("Or paste a printed graph or a log, with Ctrl+V.", "muted"));
    column->addSpacing(16);
    column->addLayout(recent_);
    column->addStretch(3);
    auto* pane = new QWidget;
    addWidget(pane);
    auto* layout = new QHBoxLayout(pane);
    layout->addStretch();
    layout->addLayout(column);
    layout->addStretch();
    connect(browse, &QPushButton::clicked, this, &Welcome::browseRequested);
    connect(&preferences, &Preferences::recentFilesChanged, this, &Welcome::listRecentFiles, Qt::QueuedConnection);
    listRecentFiles();
}

void Welcome::listRecentFiles() {
    constexpr qsizetype kShown = 5;
    while (const std::unique_ptr<QLayoutItem> item{recent_->takeAt(0)}) delete item->widget();
    if (!preferences_.recentFiles().empty()) recent_->addWidget(styledLabel("RECENT", "heading"));
    for (const QString& path : preferences_.recentFiles().mid(0, kShown)) {
        QToolButton* button = linkButton(fontMetrics().elidedText(path, Qt::ElideMiddle, 540));
        recent_->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, path] { Q_EMIT openRequested(path); });
    }
}

} // namespace shapescope
