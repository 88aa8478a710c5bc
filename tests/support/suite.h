#pragma once

#include <QTest>
#include <map>
#include <string>

#include "core/base/error.h"

namespace shapescope::test {

using SuiteRunner = int (*)(int, char**);

inline std::map<std::string, SuiteRunner>& suites() {
    static std::map<std::string, SuiteRunner> all;
    return all;
}

/// Lets main() run a test class by name. Assign the result to a constant.
template <typename Suite>
bool addSuite(const char* name) {
    suites()[name] = [](int count, char** values) {
        Suite suite;
        return QTest::qExec(&suite, count, values);
    };
    return true;
}

/// The message of the Error that `action` throws, or "no error".
template <typename Action>
QString errorOf(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

} // namespace shapescope::test

template <>
inline char* QTest::toString(const std::string& text) {
    return qstrdup(text.c_str());
}

#define VERIFY_CONTAINS(text, part) QVERIFY2(QString(text).contains(part), qPrintable(QString(text)))
