/* The window with a real OpenCL device, such as PoCL. */
#include "tests/ui/window/pv-robot.h"

static void
test_bind_run_and_compare (void)
{
  pv_robot_start (pv_test_source_path ("data/examples/matmul-mixed.pbtxt"));
  pv_robot_do ("key ctrl+m");
  pv_robot_focus (gtk_widget_get_toplevel (pv_robot_find ("physical")));
  pv_assert_contains (gtk_label_get_text (GTK_LABEL (pv_robot_find ("physical"))), "opencl:0\n");
  pv_robot_press ("Backend of GPU:0");
  pv_robot_do ("key End Return");
  pv_robot_wait_until (g_str_has_prefix (pv_robot_get_study ()->machine->devices[1].backend, "opencl:"));
  pv_robot_do ("key Escape");

  pv_robot_focus (gtk_widget_get_toplevel (pv_robot_find ("run_button")));
  pv_robot_press ("run_button");
  pv_assert_contains (pv_robot_read_log (),
                      " ▍ Copy a:0  CPU:0 -> GPU:0  24 bytes\n"
                      " ▍ Copy b:0  CPU:0 -> GPU:0  24 bytes\n"
                      " ▍GPU:0 MatMul:0 = [[22, 28], [49, 64]]  float32 [2, 2] on " LOCAL "GPU:0\n");
  g_assert_null (strstr (pv_robot_read_log (), "emulated"));

  pv_robot_do ("key ctrl+shift+r");
  pv_robot_find ("The results are identical.");
}

int
main (int argc, char **argv)
{
  pv_robot_init (&argc, &argv);
  pv_test_need_backend ("opencl:0");
  g_test_add_func ("/real-devices/bind-run-and-compare", test_bind_run_and_compare);
  return g_test_run ();
}
