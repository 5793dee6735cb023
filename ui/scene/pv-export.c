#include "ui/scene/pv-export.h"

#include <cairo-pdf.h>
#include <math.h>

#include "core/base/pv-file.h"
#include "ui/scene/pv-paint.h"

#define MARGIN 24
#define MIN_ZOOM 0.5
#define MAX_ZOOM 4.0
#define PNG_SCALE 2.0
#define MAX_PNG_SIDE 32000.0 /* cairo's limit is 32,767 */
#define MAX_PNG_PIXELS 64e6
#define MAX_PDF_SIDE 14400.0 /* the largest page that PDF readers take */

typedef struct
{
  PvPaint paint;
  double zoom;
  PvRect page;
  PvPoint legend;
  GString *out;
  char *note;
} Export;

static void
paint_page (Export *self, PvPainter painter)
{
  self->paint.painter = &painter;
  painter.box (&painter, pv_rect_grow (self->page, MARGIN), 0, self->paint.theme->background, PV_NO_STROKE);
  pv_paint_picture (&self->paint);
  pv_paint_legend (&self->paint, self->legend);
  self->paint.painter = NULL;
}

static cairo_status_t
paint_surface (Export *self, cairo_surface_t *surface, double scale)
{
  cairo_t *cr = cairo_create (surface);
  cairo_status_t status;

  cairo_scale (cr, scale, scale);
  cairo_translate (cr, -self->page.x, -self->page.y);
  paint_page (self, pv_painter_for_cairo (cr));
  status = cairo_status (cr);
  cairo_destroy (cr);
  return status;
}

static cairo_status_t
append_output (void *out, const unsigned char *data, unsigned length)
{
  g_string_append_len (out, (const char *) data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
render_svg (Export *self)
{
  long width = lround (self->page.width), height = lround (self->page.height);

  g_string_append_printf (
      self->out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" viewBox=\"%ld %ld %ld %ld\" font-family=\"sans-serif\">\n",
      lround (self->page.width * self->zoom), lround (self->page.height * self->zoom), lround (self->page.x),
      lround (self->page.y), width, height);
  paint_page (self, pv_painter_for_svg (self->out));
  g_string_append (self->out, "</svg>\n");
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
render_png (Export *self)
{
  double fitting = fmin (MAX_PNG_SIDE / fmax (self->page.width, self->page.height),
                         sqrt (MAX_PNG_PIXELS / (self->page.width * self->page.height)));
  double scale = fmin (PNG_SCALE * self->zoom, fitting);
  cairo_surface_t *surface = cairo_image_surface_create (
      CAIRO_FORMAT_RGB24, (int) ceil (self->page.width * scale), (int) ceil (self->page.height * scale));
  cairo_status_t status;

  if (scale < 1)
    self->note = g_strdup_printf (
        _ ("The picture is too large for a PNG and was scaled down to %.2g%%; SVG and PDF keep every detail."),
        100 * scale);
  self->paint.zoom = fmin (scale, 1);
  status = paint_surface (self, surface, scale);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_write_to_png_stream (surface, append_output, self->out);
  cairo_surface_destroy (surface);
  return status;
}

static cairo_status_t
render_pdf (Export *self)
{
  double scale = fmin (self->zoom, MAX_PDF_SIDE / fmax (self->page.width, self->page.height));
  cairo_surface_t *surface = cairo_pdf_surface_create_for_stream (
      append_output, self->out, self->page.width * scale, self->page.height * scale);
  cairo_status_t status = paint_surface (self, surface, scale);

  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status;
}

static const struct Format
{
  const char *extension;
  cairo_status_t (*render) (Export *self);
} formats[] = {
  { ".svg", render_svg },
  { ".png", render_png },
  { ".pdf", render_pdf },
};

static const struct Format *
find_format (const char *path, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (pv_file_has_extension (path, formats[i].extension))
      return &formats[i];

  g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the name of a picture must end in .svg, .png or .pdf"));
  pv_file_blame (path, error);
  return NULL;
}

gboolean
pv_export_check_path (const char *path, GError **error)
{
  return find_format (path, error) != NULL;
}

/* The legend stands at the top, to the right of the graph. */
static void
measure_page (Export *self)
{
  PvRect graph = self->paint.picture->layout->bounds;
  PvRect legend = pv_paint_measure_legend (&self->paint);

  self->legend = (PvPoint){ graph.x + graph.width, graph.y + MARGIN };
  legend.x = self->legend.x;
  legend.y = self->legend.y;
  self->paint.visible = self->page = pv_rect_union (graph, pv_rect_grow (legend, MARGIN));
}

gboolean
pv_export (const PvPicture *picture, const PvTheme *theme, double zoom, const char *path, char **note,
           GError **error)
{
  const struct Format *format = find_format (path, error);
  g_autoptr (PvLabels) labels = pv_labels_new ();
  g_autoptr (GBytes) content = NULL;
  Export self = { .paint = { .labels = labels, .theme = theme, .picture = picture, .zoom = 1 } };
  cairo_status_t status;

  if (!format)
    return FALSE;

  self.zoom = zoom > 0 ? CLAMP (zoom, MIN_ZOOM, MAX_ZOOM) : 1;
  self.out = g_string_new (NULL);
  measure_page (&self);
  status = format->render (&self);
  content = g_string_free_to_bytes (self.out);
  *note = self.note;
  if (status == CAIRO_STATUS_SUCCESS)
    return pv_file_write (path, content, error);

  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("the picture could not be drawn: %s"),
               cairo_status_to_string (status));
  pv_file_blame (path, error);
  return FALSE;
}
