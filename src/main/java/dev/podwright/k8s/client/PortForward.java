package dev.podwright.k8s.client;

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
  private static final ByteBuffer END = ByteBuffer.allocate(0);

  /** The next message is asked for only when one is taken, so few wait here. */
  private final BlockingQueue<ByteBuffer> received = new LinkedBlockingQueue<>();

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
    String path = Cluster.path(Resource.PODS, namespace, pod, "portforward") + "?ports=" + port;
    try {
      socket =
          cluster
              .http()
              .newWebSocketBuilder()
              .uri(URI.create(cluster.url(path)))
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

  /** Call it once. */
  public InputStream input() {
    return new InputStream() {
      private ByteBuffer message = END;

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (!message.hasRemaining()) {
          message = nextMessage();
        }
        int size = Math.min(length, message.remaining());
        message.get(bytes, offset, size);
        return size == 0 && length > 0 ? -1 : size;
      }
    };
  }

  /** It is empty when the connection has ended. */
  private ByteBuffer nextMessage() throws IOException {
    try {
      ByteBuffer next =
          ended && received.isEmpty()
              ? END
              : received.poll(stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
      if (next == null) {
        throw new IOException("the pod does not answer");
      }
      socket.request();
      return next;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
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
      int skipped = Math.min(toSkip[channel], message.remaining());
      toSkip[channel] -= skipped;
      message.position(message.position() + skipped);
      if (!message.hasRemaining() || ended) {
        from.request();
      } else if (channel == DATA_CHANNEL) {
        received.add(message);
      } else {
        end();
      }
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
      received.add(END);
    }
  }
}
