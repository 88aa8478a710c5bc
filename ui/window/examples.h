#pragma once

#include <QString>
#include <span>

namespace shapescope {

struct Example {
    QString name; ///< of the file in resources/examples
    QString title;
};

std::span<const Example> examples();

/// Copies an example out of the program into the user's cache, and returns where it is. Throws Error if it cannot.
QString unpackExample(const QString& name);

} // namespace shapescope
