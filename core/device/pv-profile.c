#include "core/device/pv-profile.h"

#include <math.h>

#include "core/base/pv-error.h"

#define GIB (1024.0 * 1024 * 1024)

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
    .unit = "GiB",
    .scale = GIB,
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

/* The places in the next table. */
enum
{
  PCIE3,
  PCIE4,
  PCIE5,
  NVLINK1,
  NVLINK2,
  NVLINK3,
  NVLINK4,
  ETHERNET10,
  ETHERNET100,
  N_LINK_MODELS,
};

#define BUS(gb_per_second)                                          \
  {                                                                 \
    .latency = BUS_LATENCY, .rate = GB_PER_SECOND * (gb_per_second) \
  }
#define NETWORK(gb_per_second)                                          \
  {                                                                     \
    .latency = NETWORK_LATENCY, .rate = GB_PER_SECOND * (gb_per_second) \
  }

/* The rates are those of one direction. */
const PvLinkModel pv_link_models[] = {
  [PCIE3] = { .id = "pcie3", .title = "PCIe 3.0 x16", .link = BUS (15.75) },
  [PCIE4] = { .id = "pcie4", .title = "PCIe 4.0 x16", .link = BUS (31.5) },
  [PCIE5] = { .id = "pcie5", .title = "PCIe 5.0 x16", .link = BUS (63) },
  [NVLINK1] = { .id = "nvlink1", .title = "NVLink 1", .link = BUS (80) },
  [NVLINK2] = { .id = "nvlink2", .title = "NVLink 2", .link = BUS (150) },
  [NVLINK3] = { .id = "nvlink3", .title = "NVLink 3", .link = BUS (300) },
  [NVLINK4] = { .id = "nvlink4", .title = "NVLink 4", .link = BUS (450) },
  [ETHERNET10] = { .id = "ethernet10", .title = "10 Gb Ethernet", .link = NETWORK (1.25) },
  [ETHERNET100] = { .id = "ethernet100", .title = "100 Gb Ethernet", .link = NETWORK (12.5) },
  [N_LINK_MODELS] = { 0 },
};

/* Makers give one peak for float32, and no time for a launch. */
#define GPU_FIGURES(gib, tflops, gb_per_second)                                                    \
  {                                                                                                \
    [PV_FIGURE_MEMORY] = GIB * (gib), [PV_FIGURE_PRODUCTS] = TFLOPS * (tflops),                    \
    [PV_FIGURE_CONVOLUTIONS] = TFLOPS * (tflops), [PV_FIGURE_OTHER_OPS] = TFLOPS * (tflops),       \
    [PV_FIGURE_BANDWIDTH] = GB_PER_SECOND * (gb_per_second), [PV_FIGURE_LAUNCH] = GPU_LAUNCH_TIME, \
  }

/* Fitted to the steps of a T4. An L4 has about the same limit, and is taken to be alike. */
#define SHARE_AT_70_WATTS 0.58

/* The first is the one that is assumed. Eight lanes of PCIe 4, as an RTX 4060 has, are as fast as PCIe 3. */
const PvCard pv_cards[] = {
  { .id = "v100",
    .title = "NVIDIA V100 SXM2",
    .figures = GPU_FIGURES (16, 15.7, 900),
    .float16_rate = 125 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE3],
    .peer_link = &pv_link_models[NVLINK2] },
  { .id = "p100",
    .title = "NVIDIA P100 SXM2",
    .figures = GPU_FIGURES (16, 10.6, 720),
    .float16_rate = 21.2 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE3],
    .peer_link = &pv_link_models[NVLINK1] },
  { .id = "t4",
    .title = "NVIDIA T4",
    .figures = GPU_FIGURES (16, 8.1, 320),
    .float16_rate = 65 * TFLOPS,
    .sustained_share = SHARE_AT_70_WATTS,
    .host_link = &pv_link_models[PCIE3] },
  { .id = "a10",
    .title = "NVIDIA A10",
    .figures = GPU_FIGURES (24, 31.2, 600),
    .tf32_rate = 62.5 * TFLOPS,
    .float16_rate = 125 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4] },
  { .id = "l4",
    .title = "NVIDIA L4",
    .figures = GPU_FIGURES (24, 30.3, 300),
    .tf32_rate = 60 * TFLOPS,
    .float16_rate = 121 * TFLOPS,
    .sustained_share = SHARE_AT_70_WATTS,
    .host_link = &pv_link_models[PCIE4] },
  { .id = "a100-40",
    .title = "NVIDIA A100 SXM4, 40 GB",
    .figures = GPU_FIGURES (40, 19.5, 1555),
    .tf32_rate = 156 * TFLOPS,
    .float16_rate = 312 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4],
    .peer_link = &pv_link_models[NVLINK3] },
  { .id = "a100-80",
    .title = "NVIDIA A100 SXM4, 80 GB",
    .figures = GPU_FIGURES (80, 19.5, 2039),
    .tf32_rate = 156 * TFLOPS,
    .float16_rate = 312 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4],
    .peer_link = &pv_link_models[NVLINK3] },
  { .id = "h100",
    .title = "NVIDIA H100 SXM5",
    .figures = GPU_FIGURES (80, 66.9, 3350),
    .tf32_rate = 494.7 * TFLOPS,
    .float16_rate = 989.4 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE5],
    .peer_link = &pv_link_models[NVLINK4] },
  { .id = "h200",
    .title = "NVIDIA H200 SXM",
    .figures = GPU_FIGURES (141, 66.9, 4800),
    .tf32_rate = 494.7 * TFLOPS,
    .float16_rate = 989.4 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE5],
    .peer_link = &pv_link_models[NVLINK4] },
  { .id = "rtx2080ti",
    .title = "NVIDIA GeForce RTX 2080 Ti",
    .figures = GPU_FIGURES (11, 13.4, 616),
    .float16_rate = 53.8 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE3] },
  { .id = "rtx3060",
    .title = "NVIDIA GeForce RTX 3060, 12 GB",
    .figures = GPU_FIGURES (12, 12.7, 360),
    .tf32_rate = 12.7 * TFLOPS,
    .float16_rate = 25.5 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4] },
  { .id = "rtx3090",
    .title = "NVIDIA GeForce RTX 3090",
    .figures = GPU_FIGURES (24, 35.6, 936),
    .tf32_rate = 35.6 * TFLOPS,
    .float16_rate = 71.2 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4] },
  { .id = "rtx4060",
    .title = "NVIDIA GeForce RTX 4060",
    .figures = GPU_FIGURES (8, 15.1, 272),
    .tf32_rate = 15.1 * TFLOPS,
    .float16_rate = 30.2 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE3] },
  { .id = "rtx4090",
    .title = "NVIDIA GeForce RTX 4090",
    .figures = GPU_FIGURES (24, 82.6, 1008),
    .tf32_rate = 82.6 * TFLOPS,
    .float16_rate = 165.2 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE4] },
  { .id = "rtx5090",
    .title = "NVIDIA GeForce RTX 5090",
    .figures = GPU_FIGURES (32, 104.8, 1792),
    .tf32_rate = 104.8 * TFLOPS,
    .float16_rate = 209.5 * TFLOPS,
    .sustained_share = 1,
    .host_link = &pv_link_models[PCIE5] },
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
    .sustained_share = 1,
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
