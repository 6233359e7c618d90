package dev.podwright.hooks.client;

import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.ObjectRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One run of a hook, as report.sh wrote it into a container's log.
 *
 * @param hook such as {@code StartupHook/nccl} or {@code NamespaceHook/team-a/wandb}
 * @param where the namespace, the pod and the container, with slashes between
 */
record HookRun(String hook, String where, boolean failed, long millis) {
  /** It may follow output of the hook's that has no line end. */
  private static final Pattern LINE =
      Pattern.compile(
          "podwright: hook=(\\S{1,300}) result=(ok|failed|timeout) status=[0-9]{1,3} ms=([0-9]{1,12})\\r?\\n");

  static String idOf(ScriptName script, ObjectRef pod) {
    return script.origin() == ScriptName.Origin.NAMESPACE
        ? script.inLog().replace("/", "/" + pod.namespace() + "/")
        : script.inLog();
  }

  /** The workload can print such lines too, so only the first for each planned hook counts. */
  static List<HookRun> in(String log, ObjectRef pod, String container, List<ScriptName> planned) {
    Map<String, ScriptName> open = new HashMap<>();
    planned.forEach(script -> open.put(script.inLog(), script));
    List<HookRun> runs = new ArrayList<>();
    for (Matcher line = LINE.matcher(log); line.find(); ) {
      ScriptName script = open.remove(line.group(1));
      if (script != null) {
        boolean failed = !line.group(2).equals("ok");
        long millis = Long.parseLong(line.group(3));
        runs.add(new HookRun(idOf(script, pod), pod + "/" + container, failed, millis));
      }
    }
    return runs;
  }
}
