#pragma once

#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QTest>

#include "tests/support/onnx_file.h"
#include "ui/window/main_window.h"
#include "ui/window/model_tab.h"

namespace shapescope::test {

/// A real main window, and a user's hands on it.
struct Driver {
    explicit Driver(QSettings* settings = nullptr) : preferences(settings), window(preferences) {
        window.resize(1400, 900);
        window.show();
        window.activateWindow();
        if (!QTest::qWaitForWindowActive(&window)) qFatal("the window did not become active");
    }

    /// The current one, which must be of this kind.
    template <typename Kind = ModelTab>
    Kind& tab() const {
        auto* found = qobject_cast<Kind*>(&window.currentTab());
        if (!found) qFatal("the current tab is no %s", Kind::staticMetaObject.className());
        return *found;
    }
    Session& session() const { return tab().session(); }
    const ShownModel& shown() const { return session().shown(); }
    Selector& selector() const { return session().selector(); }
    Appearance appearance() const { return session().look().appearance(); }
    Canvas& canvas() const { return tab().canvas(); }
    template <typename Widget>
    Widget& find(const QString& name) const {
        for (Widget* found : window.findChildren<Widget*>(name)) {
            if (found->isVisible()) return *found;
        }
        qFatal("nothing visible is called %s", qPrintable(name));
    }

    /// Until no job is running.
    void settle() const {
        if (!QTest::qWaitFor([&] { return !window.isBusy(); }, 60000)) qFatal("a job did not end");
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        QApplication::processEvents();
    }

    void startDrop(const std::vector<std::filesystem::path>& paths) {
        QList<QUrl> urls;
        for (const std::filesystem::path& path : paths) urls += QUrl::fromLocalFile(qt(path.string()));
        QMimeData data;
        data.setUrls(urls);
        const QPoint centre = window.rect().center();
        QDragEnterEvent enter(centre, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window.windowHandle(), &enter);
        QDropEvent drop(centre, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window.windowHandle(), &drop);
    }
    void drop(const std::vector<std::filesystem::path>& paths) {
        startDrop(paths);
        settle();
    }

    void press(const char* keys) {
        QTest::keySequence(QApplication::focusWidget() ? QApplication::focusWidget() : &window, QKeySequence(keys));
        settle();
    }
    void type(const QString& text) const {
        QTest::keyClicks(QApplication::focusWidget(), text);
        settle();
    }

    SymbolId symbol(std::string_view name) const { return shown().inference().findSymbol(name); }
    /// It does not wait for what follows from it.
    void setSize(std::string_view name, Int value) const { session().sizes().setValue(symbol(name), value); }

    NodeId nodeOf(std::string_view op) const {
        const auto& nodes = shown().model().graphs[shown().graph()].nodes;
        return *std::ranges::find(nodes, op, [&](NodeId id) { return std::string_view(shown().model().nodes[id].op); });
    }
    Member boxOf(NodeId node) const { return {shown().outline().folded.unitOf[node]}; }
    /// On the canvas.
    QRectF rectOf(Member member) const {
        const QRectF rect = qt(shown().scene().rectOf(member).value_or(Rect()));
        return {canvas().toView(rect.topLeft()), canvas().toView(rect.bottomRight())};
    }
    QPoint titleOf(Member member) const {
        return (rectOf(member).topLeft() + QPointF(30, 10) * canvas().camera().zoom).toPoint();
    }
    /// Whether a node, or the closed block that holds one, is in view.
    bool showsABox() const {
        return std::ranges::any_of(shown().outline().folded.units.ids(),
                                   [&](UnitId unit) { return rectOf({unit}).intersects(canvas().viewport()); });
    }
    void click(QPoint position) const {
        QTest::mouseClick(&canvas(), Qt::LeftButton, {}, position);
        settle();
    }
    void doubleClick(QPoint position, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::mouseDClick(&canvas(), Qt::LeftButton, modifiers, position);
        settle();
    }

    Preferences preferences;
    MainWindow window;
};

} // namespace shapescope::test
