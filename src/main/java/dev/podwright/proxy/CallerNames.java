package dev.podwright.proxy;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Hashes;
import dev.podwright.server.StatusException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Asks the API server whose token a shared proxy's caller has, so that all of a user's tokens have
 * one share, and a bad token has none. The name grants nothing: the API server still checks every
 * request. It is used from one event loop.
 */
final class CallerNames {
  static final int MAX_CHECKS = 64;
  private static final int MAX_WAITING = 256;
  private static final Pattern SERVICE_ACCOUNT =
      Pattern.compile("^(system:serviceaccount:[^:]+):.*");

  private final ApiServerClient apiServer;

  /** By the token's digest. */
  private final Cache<String, String> known =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(10)).build();

  private final Map<String, Future<String>> checks = new HashMap<>();
  private int waiting;

  CallerNames(ApiServerClient apiServer) {
    this.apiServer = apiServer;
  }

  /** Fails with the API server's own answer for a bad token. */
  Future<String> of(Caller caller) {
    String digest = Hashes.sha256(caller.authorization());
    String name = known.getIfPresent(digest);
    if (name != null) {
      return Future.succeededFuture(name);
    }
    Future<String> check = checks.get(digest);
    if (waiting >= MAX_WAITING || (check == null && checks.size() >= MAX_CHECKS)) {
      throw new StatusException(
          429, "Podwright's proxy is checking as many new tokens as it may. Try again shortly.");
    }
    if (check == null) {
      check = ask(caller, digest).onSuccess(found -> known.put(digest, found));
      checks.put(digest, check);
      check.onComplete(done -> checks.remove(digest));
    }
    waiting++;
    return check.andThen(done -> waiting--);
  }

  /** Without impersonation, which would give one user many names. */
  private Future<String> ask(Caller caller, String digest) {
    return Future.fromCompletionStage(
            apiServer.whoIs(new Caller(caller.authorization(), List.of())), Vertx.currentContext())
        .map(
            reply -> {
              // These come after authentication: the token is good, but its user's name is unknown.
              String user = reply.status() == 403 || reply.status() == 404 ? "" : userIn(reply);
              // A tenant can create any number of ServiceAccounts, so a namespace is one caller.
              return user.isEmpty()
                  ? "token " + digest.substring(0, 12)
                  : SERVICE_ACCOUNT.matcher(user).replaceFirst("$1");
            });
  }

  /** From the answer to {@link ApiServerClient#whoIs}. */
  static String userIn(BufferedResponse reply) {
    return Json.text(reply.object(), "status", "userInfo", "username");
  }
}
