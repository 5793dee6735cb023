#pragma once

#include "core/frameworks/pv-framework.h"

const PvFramework *pv_tensorflow_get (void);
