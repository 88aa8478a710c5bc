#pragma once

#include <QWidget>
#include <functional>

namespace shapescope {

/// Stands in for a widget, and makes it when it is first shown.
class LazyPage : public QWidget {
public:
    explicit LazyPage(std::function<QWidget*()> make) : make_(std::move(make)) {}

protected:
    void showEvent(QShowEvent* event) override;

private:
    std::function<QWidget*()> make_;
};

} // namespace shapescope
