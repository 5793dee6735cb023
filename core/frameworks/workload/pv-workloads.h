#pragma once

#include "core/frameworks/pv-framework.h"

extern const PvFramework pv_workloads;
