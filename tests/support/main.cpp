#include <QTemporaryDir>
#ifdef QT_WIDGETS_LIB
#include <QApplication>
#endif

#include "tests/support/suite.h"

// usage: PROGRAM SUITE [Qt Test's own arguments]
int main(int count, char** values) { // NOLINT(bugprone-exception-escape): an escaping exception fails the test
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"}) qputenv(variable, home.path().toUtf8());
    qputenv("XDG_CACHE_HOME", home.filePath("cache").toUtf8());
    qputenv("RC_PARAMS", qEnvironmentVariable("RC_PARAMS", "seed=1 max_success=400").toUtf8());
#ifdef QT_WIDGETS_LIB
    qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
    const QApplication application(count, values);
#else
    const QCoreApplication application(count, values);
#endif
    const auto suite = shapescope::test::suites().find(count > 1 ? values[1] : "");
    if (suite == shapescope::test::suites().end()) qFatal("the first argument must name a suite");
    return suite->second(count - 1, values + 1);
}
