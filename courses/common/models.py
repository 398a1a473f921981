from django.db import models


class CacheEntry(models.Model):
    """The table of Django's database cache, declared so that `migrate` creates it and expired rows are purged."""

    cache_key = models.CharField(primary_key=True, max_length=255)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.cache_key


class AddressCount(models.Model):
    """One failed sign-in or one sign-up, retained while it counts against the IP address's rate limit."""

    address = models.CharField(max_length=64)
    action = models.CharField(max_length=32)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["address", "action", "expires_at"])]

    def __str__(self) -> str:
        return f"{self.action} from {self.address}"
