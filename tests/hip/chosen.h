#pragma once

#include <string>

std::string chosen();
