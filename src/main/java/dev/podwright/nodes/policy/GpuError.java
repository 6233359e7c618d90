package dev.podwright.nodes.policy;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An Xid or SXid, as NVIDIA's drivers log it.
 *
 * @param rest what follows the code. It may hold a process's name, which a tenant chooses
 */
public record GpuError(Kind kind, int code, String rest) {
  /** A GPU's error, or an NVSwitch's. */
  public enum Kind {
    Xid,
    SXid
  }

  /**
   * In NVIDIA's Xid catalogue, the immediate action for these is a reset, a restart of the machine
   * or a look at its hardware.
   */
  private static final Set<Integer> HARDWARE_XIDS =
      Set.of(46, 48, 54, 62, 64, 74, 79, 95, 109, 110, 119, 120, 136, 140, 143, 151, 155, 156, 158);

  /** With 23001 to 23017, the Fabric Manager guide's table of SXids that are always fatal. */
  private static final Set<Integer> FATAL_SXIDS = Set.of(12020, 22003, 22011);

  private static final int FALLEN_OFF_THE_BUS = 79;
  private static final int RECOVERY_ACTION = 154;

  /** The prefixes that dmesg, syslog and the journal add to a kernel message. */
  private static final String PREFIX =
      "(?:<\\d+>)?(?:kern *:\\w+ *: )?(?:(?:\\d{4}-\\S+|\\w{3} +\\d+ [\\d:.]+) )?(?:(?:\\S+ )?kernel: )?(?:\\[[\\w :.,+-]*] ?){0,2} *";

  private static final String ERROR =
      "(?:(?:NVRM: Xid|nvidia-nvswitch\\d+: (?<switch>S)Xid) \\((?:PCI:)?[\\p{XDigit}:.]+[^)]{0,40}\\): (?<code>\\d{1,6})\\b"
          + "|NVRM: GPU (?:at )?[\\p{XDigit}:.]+ (?:GPU )?has fallen off the bus"
          // A message of three lines: as one record of /dev/kmsg, or its last line in a file.
          + "|(?:NVRM: The NVIDIA GPU [\\p{XDigit}:.]+\\\\x0a *NVRM: \\(PCI ID: [\\p{XDigit}:]+\\) installed in this system has\\\\x0a *)?"
          + "NVRM: fallen off the bus and is not responding)(?<rest>.*)";

  private static final Pattern AT_START = Pattern.compile("^" + PREFIX + ERROR);
  private static final Pattern ANYWHERE = Pattern.compile(ERROR);

  /** Longer than the 15 characters of a process's name, so that no process name can match it. */
  private static final Pattern FATAL_LINK = Pattern.compile(" Fatal +XC\\d+ +i\\d+ +Link ");

  private static final Pattern NEEDS_RECOVERY =
      Pattern.compile("recovery action changed from .* to 0x0*[1-9a-f]");

  /**
   * Matches only a line that the NVIDIA driver wrote. Other kernel lines may quote a process name,
   * which a tenant chooses.
   */
  public static Optional<GpuError> ofKernelLine(String line) {
    return find(AT_START.matcher(line));
  }

  /** The first error anywhere in a message, such as node-problem-detector's. */
  public static Optional<GpuError> quotedIn(String message) {
    return find(ANYWHERE.matcher(message));
  }

  private static Optional<GpuError> find(Matcher found) {
    if (!found.find()) {
      return Optional.empty();
    }
    String code = found.group("code");
    return Optional.of(
        new GpuError(
            found.group("switch") == null ? Kind.Xid : Kind.SXid,
            code == null ? FALLEN_OFF_THE_BUS : Integer.parseInt(code),
            found.group("rest")));
  }

  /** Whether it taints a node by default. A policy can override this for each code. */
  boolean isHardwareFault() {
    return switch (kind) {
      case Xid ->
          HARDWARE_XIDS.contains(code)
              || (code >= 144 && code <= 150 && FATAL_LINK.matcher(rest).find())
              || (code == RECOVERY_ACTION && NEEDS_RECOVERY.matcher(rest).find());
      case SXid ->
          rest.startsWith(", Fatal")
              || FATAL_SXIDS.contains(code)
              || (code >= 23_001 && code <= 23_017);
    };
  }

  /** Such as "Xid 79". */
  public String name() {
    return kind + " " + code;
  }
}
