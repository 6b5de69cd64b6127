package jobs

import jarhost.spi.Context
import jarhost.spi.Plugin
import jarhost.spi.Request
import jarhost.spi.Response
import kotlin.reflect.full.memberProperties
import kotlin.reflect.full.primaryConstructor
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.sync.*

data class Parcel(val to: String, val grams: Int = 20)

/**
 * Serves from coroutines. The dispatchers' threads outlive `stop`, as they do in any Kotlin program; after `/neglect`,
 * so do its own coroutines, one of which blocks its thread for good.
 */
class JobsPlugin : Plugin {
    private val scope = CoroutineScope(SupervisorJob() + Dispatchers.Default)
    private val ticks = MutableStateFlow(0)
    @Volatile private var neglected = false

    override fun start(context: Context) {
        scope.launch {
            while (true) {
                delay(10)
                ticks.update { it + 1 }
            }
        }
    }

    override fun handle(request: Request): Response = runBlocking {
        when (request.path()) {
            "/squares" -> Response.text(sumOfSquares(request.query("to").get().toInt()).toString())
            "/primes" -> Response.text(primes().take(10).toList().joinToString(" "))
            "/files" -> Response.text(throughFiles(request.text()))
            "/timeout" -> Response.text(timeOut())
            "/ticks" -> Response.text("ticked ${ticks.first { it >= 3 } >= 3}")
            "/reflect" -> Response.text(reflect())
            "/fail" -> withContext(Dispatchers.Default) { delay(1); error("no such parcel") }
            "/neglect" -> neglect()
            else -> Response.status(404)
        }
    }

    override fun stop() {
        if (!neglected) scope.cancel()
    }

    private suspend fun sumOfSquares(to: Int): Long {
        val lock = Mutex()
        var sum = 0L
        withContext(Dispatchers.Default) {
            for (n in 1L..to) launch {
                delay(n % 5)
                lock.withLock { sum += n * n }
            }
        }
        return sum
    }

    @OptIn(ExperimentalCoroutinesApi::class)
    private fun primes(): Flow<Int> = channelFlow {
        var numbers = produce { for (n in generateSequence(2, Int::inc)) send(n) }
        while (true) {
            val unsieved = numbers
            val prime = unsieved.receive()
            send(prime)
            numbers = produce { for (n in unsieved) if (n % prime != 0) send(n) }
        }
    }.flowOn(Dispatchers.Default)

    private suspend fun throughFiles(text: String): String = coroutineScope {
        text.split(" ").map { word ->
            async(Dispatchers.IO) {
                val file = java.io.File.createTempFile("word", null)
                file.writeText(word)
                file.readText().uppercase().also { file.delete() }
            }
        }.awaitAll().joinToString(" ")
    }

    private suspend fun timeOut(): String {
        val cleanedUp = CompletableDeferred<String>()
        val job = scope.launch(start = CoroutineStart.UNDISPATCHED) {
            try {
                awaitCancellation()
            } finally {
                cleanedUp.complete("cleaned up")
            }
        }
        val result = withTimeoutOrNull(20) { job.join() }
        job.cancel()
        return "$result, ${cleanedUp.await()}"
    }

    private fun reflect(): String {
        val constructor = Parcel::class.primaryConstructor!!
        val parcel = constructor.callBy(mapOf(constructor.parameters[0] to "Ada"))
        return Parcel::class.memberProperties.sortedBy { it.name }.joinToString { "${it.name}=${it.get(parcel)}" }
    }

    private suspend fun neglect(): Response {
        neglected = true
        val blocked = CompletableDeferred<Unit>()
        scope.launch(Dispatchers.IO) {
            blocked.complete(Unit)
            Thread.sleep(Long.MAX_VALUE)
        }
        blocked.await()
        return Response.status(204)
    }
}
