#pragma once

// What most batches of core would otherwise parse again. Each source still includes what it uses.

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "core/infer/inference.h"

// Asking for their sizes instantiates these large classes here, once.
static_assert(sizeof(nlohmann::json) > 0 && sizeof(nlohmann::ordered_json) > 0);
