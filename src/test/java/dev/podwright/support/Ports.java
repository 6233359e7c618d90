package dev.podwright.support;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Ports for servers that cannot choose one themselves. */
public final class Ports {
  /** Holding the UDP port of the same number keeps other JVMs of tests from choosing it too. */
  private static final List<DatagramSocket> RESERVATIONS = new ArrayList<>();

  private Ports() {}

  /**
   * A port that nothing listens on. It is below those that the kernel gives to outgoing
   * connections, so none of them takes it before its server has started.
   */
  public static synchronized int free() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(10_000, 30_000);
      if (reserve(port)) {
        return port;
      }
    }
  }

  private static boolean reserve(int port) {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try {
      RESERVATIONS.add(new DatagramSocket(port, loopback));
      new ServerSocket(port, 1, loopback).close();
      return true;
    } catch (IOException taken) {
      return false;
    }
  }
}
