#pragma once

#include <QTimer>
#include <mutex>

#include "core/library/likeness.h"
#include "ui/panels/table_view.h"
#include "ui/window/tab.h"

class QComboBox;
class QProgressBar;
class QPushButton;
class QTabWidget;
class QTextBrowser;

namespace shapescope {

/// A folder of models: a table that fills as they are scanned, their operators, and which of them are redundant.
class LibraryTab : public Tab {
    Q_OBJECT

public:
    LibraryTab(QString folder, Preferences& preferences);

    QString title() const override { return tabTitle(folder_) + "/"; }
    QStringList paths() const override { return {folder_}; }
    QString folder() const override { return folder_; }
    /// "120 models, 1 unreadable"
    QString status() const override;

    void rescan();
    /// The rows that are shown.
    void saveJsonLines(const QString& path);
    /// Says whether the model is new to the folder, as soon as the scan has ended.
    void judge(const QString& sample);

private:
    /// Where the scan's threads leave entries for the window to collect.
    struct Inbox {
        std::mutex mutex;
        LibraryEntries entries;
    };

    QWidget* makeTable();
    QTextBrowser* addPage(const QString& title);
    std::filesystem::path cacheFolder() const;
    void askForSample();
    void startJudging();
    void collect();
    void showRows();
    void showPages();
    QString verdictPage() const;
    void follow(const QUrl& url);

    QString folder_;
    Preferences& preferences_;
    std::shared_ptr<Inbox> inbox_;
    LibraryEntries entries_;
    LibraryEntries listed_; ///< those in the table
    std::vector<OperatorUse> uses_;
    std::optional<Redundancy> redundancy_;
    QString sample_;
    std::optional<Likeness> likeness_;
    bool isComplete_ = false;
    TableView* table_ = nullptr;
    QComboBox* operator_ = nullptr;
    QTabWidget* pages_;
    QTextBrowser* operators_;
    QTextBrowser* duplicates_;
    QTextBrowser* verdict_;
    QTimer collector_;
    Job scan_{this};
    Job analysis_{this};
    Job judging_{this};
};

} // namespace shapescope
