#include "core/device/pv-profile.h"

#include <math.h>

#include "core/base/pv-error.h"

#define GIB (1024.0 * 1024 * 1024)
#define GB 1e9

/* Rates are kept by the microsecond. */
#define GFLOPS 1e3
#define TFLOPS 1e6
#define GB_PER_SECOND 1e3

/* Assumed, in microseconds. */
#define GPU_LAUNCH_TIME 5
#define BUS_LATENCY 10
#define NETWORK_LATENCY 100

const PvFigureInfo pv_figures[PV_N_FIGURES] = {
  [PV_FIGURE_MEMORY] = {
    .key = "memory_bytes",
    .title = N_ ("Memory"),
    .unit = "GB",
    .scale = GB,
    .least = 0,
  },
  [PV_FIGURE_PRODUCTS] = {
    .key = "product_ops_per_us",
    .title = N_ ("Matrix products"),
    .unit = "GFLOP/s",
    .scale = GFLOPS,
    .least = PV_MIN_RATE,
  },
  [PV_FIGURE_CONVOLUTIONS] = {
    .key = "convolution_ops_per_us",
    .title = N_ ("Convolutions"),
    .unit = "GFLOP/s",
    .scale = GFLOPS,
    .least = PV_MIN_RATE,
  },
  [PV_FIGURE_OTHER_OPS] = {
    .key = "other_ops_per_us",
    .title = N_ ("Other arithmetic"),
    .unit = "GFLOP/s",
    .scale = GFLOPS,
    .least = PV_MIN_RATE,
  },
  [PV_FIGURE_BANDWIDTH] = {
    .key = "bytes_per_us",
    .title = N_ ("Memory bandwidth"),
    .unit = "GB/s",
    .scale = GB_PER_SECOND,
    .least = PV_MIN_RATE,
  },
  [PV_FIGURE_LAUNCH] = {
    .key = "launch_us",
    .title = N_ ("Launch of an op"),
    .unit = "µs",
    .scale = 1,
    .least = 0,
  },
};

/* Makers give one peak for float32, and no time for a launch. */
#define GPU_FIGURES(gib, tflops, gb_per_second)                                                    \
  {                                                                                                \
    [PV_FIGURE_MEMORY] = GIB * (gib), [PV_FIGURE_PRODUCTS] = TFLOPS * (tflops),                    \
    [PV_FIGURE_CONVOLUTIONS] = TFLOPS * (tflops), [PV_FIGURE_OTHER_OPS] = TFLOPS * (tflops),       \
    [PV_FIGURE_BANDWIDTH] = GB_PER_SECOND * (gb_per_second), [PV_FIGURE_LAUNCH] = GPU_LAUNCH_TIME, \
  }

const PvCard pv_cards[] = {
  { .id = "v100", .title = "NVIDIA V100 SXM2", .figures = GPU_FIGURES (16, 15.7, 900) },
  { .id = "t4", .title = "NVIDIA T4", .figures = GPU_FIGURES (16, 8.1, 320) },
  { .id = "a100-40", .title = "NVIDIA A100 SXM4, 40 GB", .figures = GPU_FIGURES (40, 19.5, 1555) },
  { .id = "a100-80", .title = "NVIDIA A100 SXM4, 80 GB", .figures = GPU_FIGURES (80, 19.5, 2039) },
  { .id = "h100", .title = "NVIDIA H100 SXM5", .figures = GPU_FIGURES (80, 67, 3350) },
  { .id = "rtx4090", .title = "NVIDIA GeForce RTX 4090", .figures = GPU_FIGURES (24, 82.6, 1008) },
  { 0 },
};

/* The places in the next table of the links that are assumed. */
enum
{
  PCIE3 = 0,
  ETHERNET10 = 6,
};

/* The rates are those of one direction. */
const PvLinkModel pv_link_models[] = {
  [PCIE3] = { .id = "pcie3", .title = "PCIe 3.0 x16", .link = { BUS_LATENCY, 15.75 * GB_PER_SECOND } },
  { .id = "pcie4", .title = "PCIe 4.0 x16", .link = { BUS_LATENCY, 31.5 * GB_PER_SECOND } },
  { .id = "pcie5", .title = "PCIe 5.0 x16", .link = { BUS_LATENCY, 63 * GB_PER_SECOND } },
  { .id = "nvlink2", .title = "NVLink 2", .link = { BUS_LATENCY, 150 * GB_PER_SECOND } },
  { .id = "nvlink3", .title = "NVLink 3", .link = { BUS_LATENCY, 300 * GB_PER_SECOND } },
  { .id = "nvlink4", .title = "NVLink 4", .link = { BUS_LATENCY, 450 * GB_PER_SECOND } },
  [ETHERNET10] = { .id = "ethernet10",
                   .title = "10 Gb Ethernet",
                   .link = { NETWORK_LATENCY, 1.25 * GB_PER_SECOND } },
  { .id = "ethernet100", .title = "100 Gb Ethernet", .link = { NETWORK_LATENCY, 12.5 * GB_PER_SECOND } },
  { 0 },
};

const PvRouteInfo pv_routes[PV_N_ROUTES] = {
  [PV_ROUTE_HOST] = { .key = "host", .title = N_ ("CPU to GPU"), .assumed = &pv_link_models[PCIE3] },
  [PV_ROUTE_PEER] = { .key = "peer", .title = N_ ("GPU to GPU"), .assumed = &pv_link_models[PCIE3] },
  [PV_ROUTE_NETWORK] = { .key = "network",
                         .title = N_ ("Task to task"),
                         .assumed = &pv_link_models[ETHERNET10] },
};

const PvCard *
pv_card_get_default (gboolean is_gpu)
{
  static const PvCard cpu = {
    .id = "cpu",
    .title = "CPU",
    .figures = {
      [PV_FIGURE_MEMORY] = INFINITY,
      [PV_FIGURE_PRODUCTS] = 0.4 * TFLOPS,
      [PV_FIGURE_CONVOLUTIONS] = 0.4 * TFLOPS,
      [PV_FIGURE_OTHER_OPS] = 0.1 * TFLOPS,
      [PV_FIGURE_BANDWIDTH] = 40 * GB_PER_SECOND,
      [PV_FIGURE_LAUNCH] = 0.5,
    },
  };

  return is_gpu ? &pv_cards[0] : &cpu;
}

const PvCard *
pv_card_find (const char *id, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (const PvCard *card = pv_cards; card->id; card++)
    {
      if (g_ascii_strcasecmp (card->id, id) == 0)
        return card;
      g_string_append_printf (known, "%s%s", known->len ? ", " : "", card->id);
    }
  g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("there is no card '%s'; there are %s"), id, known->str);
  return NULL;
}

const PvLinkModel *
pv_link_model_find (const char *id, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  for (const PvLinkModel *model = pv_link_models; model->id; model++)
    {
      if (g_ascii_strcasecmp (model->id, id) == 0)
        return model;
      g_string_append_printf (known, "%s%s", known->len ? ", " : "", model->id);
    }
  g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("there is no link '%s'; there are %s"), id, known->str);
  return NULL;
}

const PvLinkModel *
pv_link_get_model (PvLinkSpeed self)
{
  for (const PvLinkModel *model = pv_link_models; model->id; model++)
    if (model->link.latency == self.latency && model->link.rate == self.rate)
      return model;
  return NULL;
}

static gboolean
check_range (const char *key, double value, double least, GError **error)
{
  if (value >= least && value <= PV_MAX_FIGURE)
    return TRUE;
  return pv_fail (error, PV_ERROR_USAGE, _ ("%s must be from %g to %g, not %g"), key, least, PV_MAX_FIGURE,
                  value);
}

gboolean
pv_profile_set (PvProfile *self, PvFigureKind kind, double value, GError **error)
{
  gboolean is_unlimited_memory = kind == PV_FIGURE_MEMORY && value == HUGE_VAL;

  g_return_val_if_fail (kind < PV_N_FIGURES, FALSE);

  if (!is_unlimited_memory && !check_range (pv_figures[kind].key, value, pv_figures[kind].least, error))
    return FALSE;
  self->figures[kind] = value;
  self->given |= 1u << kind;
  return TRUE;
}

gboolean
pv_link_check (PvLinkSpeed self, GError **error)
{
  return check_range ("latency_us", self.latency, 0, error)
         && check_range ("bytes_per_us", self.rate, PV_MIN_RATE, error);
}
