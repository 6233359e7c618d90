package dev.podwright.k8s.client;

import io.fabric8.kubernetes.client.http.WebSocket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** One connection of a watch. The next message is received only when the last has been handled. */
final class WatchSocket implements WebSocket.Listener {
  private static final int CONNECT_SECONDS = 10;
  private static final int NORMAL_CLOSURE = 1000;

  /** An empty item is the end. */
  private final BlockingQueue<Optional<String>> messages = new LinkedBlockingQueue<>();

  /**
   * Blocks until the connection ends, {@code handle} returns false, or nothing has come for {@code
   * silence}.
   *
   * @throws ApiException when it cannot be opened
   */
  void read(Cluster cluster, String path, Duration silence, Predicate<String> handle)
      throws InterruptedException {
    URI uri = URI.create(cluster.url(path));
    WebSocket socket =
        Cluster.await(
            cluster
                .client()
                .getHttpClient()
                .newWebSocketBuilder()
                .uri(uri)
                .header("Origin", uri.getScheme() + "://" + uri.getRawAuthority())
                .connectTimeout(CONNECT_SECONDS, TimeUnit.SECONDS)
                .buildAsync(this));
    try {
      while (true) {
        Optional<String> message = messages.poll(silence.toSeconds(), TimeUnit.SECONDS);
        if (message == null || message.isEmpty() || !handle.test(message.get())) {
          return;
        }
        socket.request();
      }
    } finally {
      socket.sendClose(NORMAL_CLOSURE, "");
    }
  }

  /** Makes {@link #read} return. Any thread may call it. */
  void end() {
    messages.add(Optional.empty());
  }

  @Override
  public void onMessage(WebSocket socket, String text) {
    messages.add(Optional.of(text));
  }

  @Override
  public void onMessage(WebSocket socket, ByteBuffer bytes) {
    onMessage(socket, StandardCharsets.UTF_8.decode(bytes).toString());
  }

  @Override
  public void onClose(WebSocket socket, int code, String reason) {
    end();
  }

  @Override
  public void onError(WebSocket socket, Throwable error) {
    end();
  }
}
