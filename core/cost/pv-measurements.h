/* What has been measured on this computer. It takes the place of assumptions and estimates. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/place/pv-step.h"

/* The rates of one piece of hardware. Strings are interned. */
typedef struct
{
  const char *backend;
  const char *description;
  PvProfile profile;
} PvCalibration;

/* What the nodes of one step took on one backend, in microseconds; NAN where a node did not run there. */
typedef struct
{
  const char *backend; /* or a type of device, for what TensorFlow measured; that comes first */
  double *times;
} PvNodeTimes;

/* Immutable once it is shared. */
typedef struct
{
  GArray *calibrations; /* PvCalibration */
  PvLinkSpeed links[PV_N_ROUTES];

  PvShapes *shapes; /* with @step, what the times of the nodes hold for; or NULL */
  PvStep *step;
  GArray *node_times; /* PvNodeTimes */
} PvMeasurements;

/* A copy of @earlier, or if that is NULL an empty set. The caller owns it. */
PvMeasurements *pv_measurements_new (const PvMeasurements *earlier);
PvMeasurements *pv_measurements_ref (PvMeasurements *self);
void pv_measurements_unref (PvMeasurements *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvMeasurements, pv_measurements_unref)

/* Adds a copy of @calibration, in place of any for the same hardware. */
void pv_measurements_set_calibration (PvMeasurements *self, const PvCalibration *calibration);

/* Drops the times of nodes, and keeps the calibrations and the links. */
void pv_measurements_forget_times (PvMeasurements *self);

/* Borrows the times of a @backend, by node, for the caller to fill in. Those of any other step are dropped.
 */
double *pv_measurements_edit_times (PvMeasurements *self, PvShapes *shapes, PvStep *step,
                                    const char *backend);

/* Borrows the times measured for @step on @device, by node. NULL if there are none, or if the user has given
 * the device rates of their own. */
const double *pv_measurements_get_times (const PvMeasurements *self, const PvShapes *shapes,
                                         const PvStep *step, const PvDevice *device);

/* Where figures come from, the most trustworthy last. */
typedef enum
{
  PV_BASIS_ASSUMED,
  PV_BASIS_PUBLISHED,
  PV_BASIS_TYPED,
  PV_BASIS_MEASURED,
} PvBasis;

typedef struct
{
  double figures[PV_N_FIGURES];
  PvBasis basis;      /* of the rates */
  const PvCard *card; /* that they start from */
  guint peaks; /* a bit for each figure that is the maker's peak for a GPU, and so more than a step gets */
} PvRates;

static inline gboolean
pv_rates_is_peak (const PvRates *self, PvFigureKind kind)
{
  return (self->peaks >> kind & 1) != 0;
}

/* The bytes that a step can use, which may be infinite. */
double pv_rates_get_capacity (const PvRates *self);

/* The rates of @device: what the user has set, else what was measured, else what is assumed. */
PvRates pv_measurements_get_rates (const PvMeasurements *self, const PvDevice *device);

/* The speed of a @route: what the user has set, else that of the cards that the user has named, else what was
 * measured, else what is assumed. @basis says which. */
PvLinkSpeed pv_measurements_get_link (const PvMeasurements *self, const PvMachine *machine, PvRouteKind route,
                                      PvBasis *basis);

/* "measured rates", or "the published rates of an NVIDIA T4". The caller frees the result. */
char *pv_rates_describe (const PvRates *self);

/* A static, translated phrase, such as "measured rates". */
const char *pv_basis_get_title (PvBasis self);
