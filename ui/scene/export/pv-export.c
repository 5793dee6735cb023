#include "ui/scene/export/pv-export.h"

#include <cairo-pdf.h>
#include <math.h>

#include "core/report/pv-csv.h"
#include "ui/scene/export/pv-export-dot.h"

#define PNG_SCALE 2.0        /* unless the page has a given size, which is then in pixels */
#define MAX_PNG_SIDE 32000.0 /* cairo's limit is 32,767 */
#define MAX_PNG_PIXELS 64e6
#define MAX_PERCENT_SHOWN 99 /* a picture that was scaled down must not seem to have 100% */
#define MAX_PDF_SIDE 14400.0 /* the largest page that PDF readers take */

typedef struct
{
  const PvPage *page;
  const PvExportOptions *options;
  double zoom;
  GString *out;
  char *note;
} Export;

/* What a format that is not drawn is made from. */
typedef struct
{
  const PvStudy *study;
  const PvShading *shading;
  const PvExportOptions *options;
  const guint8 *is_hidden; /* by node */
} Listing;

static double
get_scale (const PvExportOptions *options)
{
  return options->scale > 0 ? CLAMP (options->scale, PV_MIN_EXPORT_SCALE, PV_MAX_EXPORT_SCALE) : 1;
}

double
pv_export_options_get_png_scale (const PvExportOptions *self)
{
  return self->page.size.width > 0 ? get_scale (self) : PNG_SCALE * get_scale (self);
}

/* @detail is the scale that decides how much is shown. */
static cairo_status_t
paint_surface (Export *self, cairo_surface_t *surface, double scale, double detail)
{
  cairo_t *cr = cairo_create (surface);
  PvPainter painter = pv_painter_for_cairo (cr);
  cairo_status_t status;

  cairo_scale (cr, scale, scale);
  pv_page_paint (self->page, &painter, detail);
  status = cairo_status (cr);
  cairo_destroy (cr);
  return status;
}

/* A page of a given size looks the same at any scale. Any other is worth shapes once it is enlarged. */
static double
get_detail (const Export *self)
{
  return self->page->style->size.width > 0 ? 1 : MAX (self->zoom, 1);
}

static cairo_status_t
append_output (void *out, const unsigned char *data, unsigned length)
{
  g_string_append_len (out, (const char *) data, length);
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
check_status (cairo_status_t status, GError **error)
{
  if (status == CAIRO_STATUS_SUCCESS)
    return TRUE;
  return pv_fail (error, PV_ERROR_FILE, _ ("the picture could not be drawn: %s"),
                  cairo_status_to_string (status));
}

static gboolean
render_svg (Export *self, GError **error)
{
  PvSize size = self->page->size;
  PvPainter painter = pv_painter_for_svg (self->out);

  g_string_append_printf (
      self->out,
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%ld\" height=\"%ld\" viewBox=\"0 0 %ld %ld\" font-family=\"sans-serif\">\n",
      lround (size.width * self->zoom), lround (size.height * self->zoom), lround (size.width),
      lround (size.height));
  pv_page_paint (self->page, &painter, get_detail (self));
  g_string_append (self->out, "</svg>\n");
  return TRUE;
}

static gboolean
render_png (Export *self, GError **error)
{
  PvSize size = self->page->size;
  double wanted = pv_export_options_get_png_scale (self->options);
  double fitting = fmin (MAX_PNG_SIDE / fmax (size.width, size.height),
                         sqrt (MAX_PNG_PIXELS / (size.width * size.height)));
  double scale = fmin (wanted, fitting);
  cairo_surface_t *surface = cairo_image_surface_create (
      self->page->style->is_transparent ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_RGB24,
      (int) ceil (size.width * scale), (int) ceil (size.height * scale));
  cairo_status_t status =
      paint_surface (self, surface, scale, scale < MIN (wanted, 1) ? scale : get_detail (self));

  if (scale < wanted)
    self->note = g_strdup_printf (
        _ ("The picture is too large for a PNG and was scaled down to %.2g%%; SVG and PDF keep every detail."),
        fmin (100 * scale / wanted, MAX_PERCENT_SHOWN));
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_write_to_png_stream (surface, append_output, self->out);
  cairo_surface_destroy (surface);
  return check_status (status, error);
}

static gboolean
render_pdf (Export *self, GError **error)
{
  PvSize size = self->page->size;
  double scale = fmin (self->zoom, MAX_PDF_SIDE / fmax (size.width, size.height));
  cairo_surface_t *surface =
      cairo_pdf_surface_create_for_stream (append_output, self->out, size.width * scale, size.height * scale);
  cairo_status_t status = paint_surface (self, surface, scale, get_detail (self));

  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return check_status (status, error);
}

static GBytes *
list_as_dot (const Listing *self)
{
  return pv_export_dot (self->study, self->shading, self->is_hidden, &self->options->page,
                        self->options->orientation);
}

static GBytes *
list_as_csv (const Listing *self)
{
  if (self->options->lists_copies)
    return pv_csv_of_copies (self->study, self->is_hidden);
  return pv_csv_of_nodes (self->study, self->is_hidden);
}

/* A format has one of the two functions. */
static const struct Format
{
  PvFileKind kind;
  gboolean (*render) (Export *self, GError **error); /* draws a page, which takes a layout and fonts */
  GBytes *(*list) (const Listing *self);
} formats[] = {
  { .kind = { N_ ("PNG image"), "*.png" }, .render = render_png },
  { .kind = { N_ ("SVG image"), "*.svg" }, .render = render_svg },
  { .kind = { N_ ("PDF document"), "*.pdf" }, .render = render_pdf },
  { .kind = { N_ ("Graphviz DOT"), "*.dot" }, .list = list_as_dot },
  { .kind = { N_ ("CSV table of nodes"), "*.csv" }, .list = list_as_csv },
};

const PvFileKind *
pv_export_get_kinds (void)
{
  static PvFileKind kinds[G_N_ELEMENTS (formats) + 1];

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    kinds[i] = formats[i].kind;
  return kinds;
}

static const struct Format *
find_format (const char *path, GError **error)
{
  g_autoptr (GString) extensions = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      const char *extension = formats[i].kind.patterns + strlen ("*");

      if (pv_file_has_extension (path, extension))
        return &formats[i];
      g_string_append_printf (extensions, i > 0 ? ", %s" : "%s", extension);
    }
  g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the name of an export must end in one of %s"),
               extensions->str);
  pv_file_blame (path, error);
  return NULL;
}

gboolean
pv_export_check_path (const char *path, GError **error)
{
  return find_format (path, error) != NULL;
}

gboolean
pv_export_is_listing (const char *path)
{
  const struct Format *format;

  g_return_val_if_fail (path != NULL, FALSE);

  format = find_format (path, NULL);
  return format && format->list;
}

static GBytes *
draw_picture (const struct Format *format, const PvPicture *picture, const PvExportOptions *options,
              char **note, GError **error)
{
  g_auto (PvPage) page = pv_page_make (picture, &options->page);
  g_autoptr (GString) out = g_string_new (NULL);
  Export self = {
    .page = &page,
    .options = options,
    .zoom = get_scale (options),
    .out = out,
  };
  gboolean is_rendered = format->render (&self, error);

  *note = self.note;
  if (!is_rendered)
    return NULL;
  return g_string_free_to_bytes (g_steal_pointer (&out));
}

static guint8 *
dup_hidden_flags (const PvTree *tree)
{
  guint n_nodes = tree->typing->graph->n_nodes;
  guint8 *is_hidden = g_new0 (guint8, n_nodes + 1);

  for (guint node = 0; node < n_nodes; node++)
    is_hidden[node] = (guint8) pv_tree_hides (tree, node);
  return is_hidden;
}

/* The layout only says which nodes lie in the area. */
static GBytes *
list_picture (const struct Format *format, const PvPicture *picture, const PvExportOptions *options)
{
  const PvLayout *layout = picture->layout;
  PvRect area = options->page.area.width > 0 ? options->page.area : layout->bounds;
  g_autofree guint8 *is_hidden = dup_hidden_flags (layout->tree);
  Listing listing = {
    .study = picture->study,
    .shading = &picture->shading,
    .options = options,
    .is_hidden = is_hidden,
  };

  for (guint node = 0; node < layout->tree->typing->graph->n_nodes; node++)
    if (!pv_rect_overlaps (pv_layout_get_box_of_node (layout, node)->rect, area))
      is_hidden[node] = TRUE;
  return format->list (&listing);
}

static GBytes *
list_tree (const struct Format *format, const PvStudy *study, const PvTree *tree, PvColourBy colour_by,
           const PvExportOptions *options)
{
  g_autofree guint8 *is_hidden = dup_hidden_flags (tree);
  PvShading shading;
  Listing listing = { .study = study, .shading = &shading, .options = options, .is_hidden = is_hidden };
  GBytes *content;

  pv_shading_init (&shading, study, colour_by, NULL);
  content = format->list (&listing);
  pv_shading_clear (&shading);
  return content;
}

GBytes *
pv_export_render (const PvPicture *picture, const PvExportOptions *options, const char *path, char **note,
                  GError **error)
{
  const struct Format *format = find_format (path, error);
  GBytes *content;

  *note = NULL;
  if (!format)
    return NULL;
  if (format->list)
    return list_picture (format, picture, options);

  content = draw_picture (format, picture, options, note, error);
  if (!content)
    pv_file_blame (path, error);
  return content;
}

gboolean
pv_export (const PvPicture *picture, const PvExportOptions *options, const char *path, char **note,
           GError **error)
{
  g_autoptr (GBytes) content = NULL;

  *note = NULL;
  if (!pv_read_files_check_output (picture->study->document->read_files, path, PV_CONTENT_OTHER, error))
    return FALSE;
  content = pv_export_render (picture, options, path, note, error);
  if (!content)
    return FALSE;
  return pv_file_write (path, content, error);
}

gboolean
pv_export_listing (const PvStudy *study, const PvTree *tree, PvColourBy colour_by,
                   const PvExportOptions *options, const char *path, GError **error)
{
  const struct Format *format = find_format (path, NULL);
  g_autoptr (GBytes) content = NULL;

  g_return_val_if_fail (format != NULL && format->list != NULL, FALSE);
  g_return_val_if_fail (tree->typing->graph->n_nodes == study->graph->n_nodes, FALSE);

  if (!pv_read_files_check_output (study->document->read_files, path, PV_CONTENT_OTHER, error))
    return FALSE;
  content = list_tree (format, study, tree, colour_by, options);
  return pv_file_write (path, content, error);
}
