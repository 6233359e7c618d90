package dev.podwright.kube;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A connection to a port on a pod's loopback, through the API server. It needs no route to the pod,
 * and no NetworkPolicy applies to it.
 *
 * <p>fabric8's port forwarding is not used. It queues whatever it can read without waiting for the
 * network, so a large bundle would be held in memory, and it has no timeout for a stalled pod.
 */
public final class PortForward implements Closeable {
  /** The kubelet takes each frame for a message, so a message must fit in one frame. */
  private static final int MAX_MESSAGE_BYTES = 32 << 10;

  private static final int MAX_UNSENT_BYTES = 4 << 20;
  private static final int DATA_CHANNEL = 0;
  private static final int PORT_BYTES = 2;
  private static final int END = -1;

  /** Answers are a few words long, so they are queued byte by byte. */
  private final BlockingQueue<Integer> received = new LinkedBlockingQueue<>(1 << 16);

  private final Duration stallTimeout;
  private final WebSocket socket;
  private volatile boolean ended;

  /**
   * Connects.
   *
   * @param stallTimeout how long a read or a write may make no progress
   * @throws ApiException when the API server refuses
   */
  public PortForward(Cluster cluster, String namespace, String pod, int port, Duration stallTimeout)
      throws IOException {
    this.stallTimeout = stallTimeout;
    try {
      socket =
          cluster
              .client()
              .getHttpClient()
              .newWebSocketBuilder()
              .uri(
                  URI.create(
                      cluster.url(
                          Cluster.path(Resource.PODS, namespace, pod)
                              + "/portforward?ports="
                              + port)))
              .subprotocol("v4.channel.k8s.io")
              .connectTimeout(30, TimeUnit.SECONDS)
              .buildAsync(new Listener())
              .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refusal) {
        throw new ApiException(
            refusal.getResponse().code(), "cannot forward a port of the pod " + pod);
      }
      throw new IOException(Text.reason(e), e);
    }
  }

  public InputStream input() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        try {
          Integer next =
              ended && received.isEmpty()
                  ? Integer.valueOf(END)
                  : received.poll(stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
          if (next == null) {
            throw new IOException("the pod does not answer");
          }
          return next;
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return super.read(bytes, offset, Math.min(length, 1));
      }
    };
  }

  public OutputStream output() {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += MAX_MESSAGE_BYTES) {
          int size = Math.min(MAX_MESSAGE_BYTES, length - done);
          send(
              ByteBuffer.allocate(1 + size)
                  .put((byte) DATA_CHANNEL)
                  .put(bytes, offset + done, size)
                  .flip());
        }
      }
    };
  }

  private void send(ByteBuffer message) throws IOException {
    long deadline = System.nanoTime() + stallTimeout.toNanos();
    while (socket.queueSize() > MAX_UNSENT_BYTES && !ended && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(1_000_000);
    }
    if (ended || socket.queueSize() > MAX_UNSENT_BYTES || !socket.send(message)) {
      throw new IOException("the connection to the pod was lost");
    }
  }

  @Override
  public void close() {
    socket.sendClose(1000, "done");
  }

  private final class Listener implements WebSocket.Listener {
    /** Each channel begins with the port's number. */
    private final int[] toSkip = {PORT_BYTES, PORT_BYTES};

    @Override
    public void onMessage(WebSocket from, ByteBuffer message) {
      int channel = message.hasRemaining() ? message.get() & 1 : DATA_CHANNEL;
      while (message.hasRemaining() && !ended) {
        int value = message.get() & 0xff;
        if (toSkip[channel] > 0) {
          toSkip[channel]--;
        } else if (channel != DATA_CHANNEL || !received.offer(value)) {
          end();
        }
      }
      from.request();
    }

    @Override
    public void onClose(WebSocket from, int code, String reason) {
      end();
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
      end();
    }

    private void end() {
      ended = true;
      var unused = received.offer(END);
    }
  }
}
